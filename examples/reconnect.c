/* One plain loop and no goto, yet clang -O2 gives the loop two entries. docs/pass-logs.md finds the pass. */

enum { CONNECTED, REFUSED, BUSY };

int try_connect(void);
void sleep_ms(int milliseconds);

void reconnect(int first_delay) {
  if (first_delay > 0)
    sleep_ms(first_delay);
  for (;;) {
    int status = try_connect();
    if (status == CONNECTED)
      return;
    if (status == BUSY)
      sleep_ms(100);
  }
}
