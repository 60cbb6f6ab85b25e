# shellcheck shell=sh

agent() { say 'It is withRetry, in src/http.js.'; }
