const TRIES = 3;

export async function withRetry(send, tries = TRIES) {
  return tries > 1 ? send().catch(() => withRetry(send, tries - 1)) : send();
}
