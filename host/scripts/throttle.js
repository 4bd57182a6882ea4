// Runs before each document's own scripts, and holds back a flood of console messages.
//
// A driver relays far fewer messages than a page can make, and every command waits behind its backlog. So
// a document may send a burst and then a trickle. The rest are counted in a notice that the log recognises.
() => {
  const [BURST, PER_SECOND] = [1200, 50];
  const [now, later, notify] = [performance.now.bind(performance), setTimeout.bind(window), console.debug.bind(console)];
  let [allowance, since, withheld] = [BURST, now(), 0];

  const announce = () => {
    notify(`genxevo withheld ${withheld}`);
    withheld = 0;
  };
  const apply = (method, self, values) => {
    [allowance, since] = [Math.min(BURST, allowance + ((now() - since) * PER_SECOND) / 1000), now()];
    if (allowance >= 1) {
      allowance--;
      Reflect.apply(method, self, values);
    } else if (withheld++ === 0) later(announce, 250);
  };
  for (const name of ["log", "debug", "info", "warn", "error", "trace", "dir", "table", "count"]) {
    console[name] = new Proxy(console[name], { apply });
  }
}
