export class OrderDao {
  orders = [];

  page(size) {
    return this.orders.slice(0, size);
  }
}
