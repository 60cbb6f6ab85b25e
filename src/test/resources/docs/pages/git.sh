# shellcheck shell=sh

set_up() {
  git checkout -q -b cents
  append src/cart.js '// Prices are in cents.'
  git commit -q -a -m 'Count in cents'
  git checkout -q main
  append README.md 'It sells teapots.'
  git commit -q -a -m 'Say what it sells'
  cd ..
  mv shop origin
  git clone -q --depth 1 --no-single-branch --branch cents "file://$HOME/origin" shop
  cd shop || exit
}
