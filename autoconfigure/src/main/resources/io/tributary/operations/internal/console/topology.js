/** Draws the steps and topics from top to bottom, and keeps their figures current. */
const topology = (() => {
  const WIDTH = 168, HEIGHT = 84, GAP = 10, PITCH = 104, FAILING_NOW = 10000;
  let shape = '', nodes = new Map();
  /** The last figures of each instance, as a load balancer may take turns among them. */
  const polls = new Map();

  function graphOf() {
    const all = new Map(), edges = [];
    const topic = name => {
      const id = 'topic ' + name;
      if (!all.has(id)) all.set(id, {name, kind: state.tables.some(table => table.topic === name) ? 'table' : 'topic'});
      return all.get(id);
    };
    for (const step of state.steps) {
      const node = {name: step.name, kind: 'step'};
      step.sources.forEach(name => edges.push({from: topic(name), to: node}));
      if (step.after) edges.push({from: all.get('step ' + step.after), to: node});
      all.set('step ' + step.name, node);
      step.tables.forEach(name => edges.push({from: topic(name), to: node, lookup: true}));
      step.outputs.forEach(name => edges.push({from: node, to: topic(name)}));
    }
    state.tables.forEach(table => topic(table.topic));
    return {all, edges};
  }

  /** Each node goes below whatever feeds it, in the free column nearest to that. A table that nothing feeds sits beside its reader. */
  function place({all, edges}) {
    const taken = new Set(), flows = edges.filter(edge => !edge.lookup);
    const put = (node, row, column) => {
      while (taken.has(row + ' ' + column)) column++;
      taken.add(row + ' ' + column);
      Object.assign(node, {row, column});
    };
    const next = node => flows.filter(edge => edge.from === node).map(edge => edge.to);
    const depth = (node, seen = []) => seen.includes(node) ? 0 : 1 + Math.max(0, ...next(node).map(one => depth(one, [...seen, node])));
    const deepestFirst = some => some.sort((one, other) => depth(other) - depth(one));
    const descend = (node, row, column) => {
      if (node.row !== undefined) return;
      put(node, row, column);
      edges.filter(edge => edge.lookup && edge.to === node && edge.from.row === undefined
        && !flows.some(flow => flow.from === edge.from || flow.to === edge.from))
        .forEach(edge => put(edge.from, row, node.column + 1));
      deepestFirst(next(node)).forEach(one => descend(one, row + 1, node.column));
    };
    const starts = [...all.values()].filter(node => next(node).length && !flows.some(edge => edge.to === node));
    for (const node of [...deepestFirst(starts), ...all.values()]) {
      const rows = Array.from({length: depth(node)}, (unused, row) => row);
      let column = 0;
      while (rows.some(row => taken.has(row + ' ' + column))) column++;
      descend(node, 0, column);
    }
  }

  function draw(graph) {
    const svg = (tag, attributes) => {
      const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
      Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
      return element;
    };
    const x = node => 2 + node.column * (WIDTH + GAP), y = node => 2 + node.row * PITCH;
    const lines = svg('svg', {'aria-hidden': true});
    for (const {from, to, lookup} of graph.edges) {
      const [x1, y1, x2, y2] = [x(from) + WIDTH / 2, y(from) + HEIGHT, x(to) + WIDTH / 2, y(to)];
      const beside = from.row === to.row;
      lines.append(svg('path', {class: lookup ? 'lookup' : '',
        d: beside ? `M${x1} ${y2 + HEIGHT / 2}H${x2}` : `M${x1} ${y1}C${x1} ${y1 + 16} ${x2} ${y2 - 22} ${x2} ${y2 - 4}`}));
      if (!beside) lines.append(svg('path', {class: 'head', d: `M${x2 - 4} ${y2 - 6}h8l-4 6z`}));
    }
    const all = [...graph.all.values()].sort((one, other) => one.row - other.row || one.column - other.column);
    for (const node of all) {
      node.figures = el('span');
      node.state = el('span', {className: 'state'});
      node.element = el(node.kind === 'topic' ? 'div' : 'button', {title: node.name}, el('strong', {}, node.name), node.figures, node.state);
      if (node.kind === 'step') node.element.onclick = () => explain.openStep(node.name);
      if (node.kind === 'table') node.element.onclick = () => explain.ask('row ' + node.name, '');
      Object.assign(node.element.style, {left: x(node) + 'px', top: y(node) + 'px', width: WIDTH + 'px', height: HEIGHT + 'px'});
    }
    $('graph').replaceChildren(lines, ...all.map(node => node.element));
    Object.assign($('graph').style, {
      width: Math.max(0, ...all.map(x)) + WIDTH + 4 + 'px', height: Math.max(0, ...all.map(y)) + HEIGHT + 4 + 'px'});
    $('no-steps').hidden = all.length > 0;
    $('scroll').hidden = all.length === 0;
  }

  function paint(node, figures, state, tone) {
    show(node.figures, figures);
    show(node.state, state);
    node.element.className = `node ${node.kind} ${tone}`;
    node.element.title = [node.name, figures, state].filter(Boolean).join('\n');
  }

  function update(openLetters) {
    const next = JSON.stringify([state.steps.map(step => [step.name, step.from, step.after, step.tables, step.outputs]), state.tables.map(table => table.topic)]);
    if (next !== shape) {
      const graph = graphOf();
      place(graph);
      draw(graph);
      [shape, nodes] = [next, graph.all];
      polls.clear();
    }
    const earlier = polls.get(state.instance);
    state.steps.forEach((step, index) => {
      const perSecond = earlier && Math.max(0, step.records.in - earlier.steps[index].records.in) * 1000 / (Date.now() - earlier.time);
      const rate = earlier ? `${perSecond < 10 && perSecond > 0 ? perSecond.toFixed(1) : number(Math.round(perSecond))}/s` : '…';
      const dead = openLetters ? openLetters[step.name] || 0 : Object.values(step.deadLetters).reduce((sum, count) => sum + count, 0);
      const failing = step.outageMillis ? `outage ${span(step.outageMillis)}` : step.heldGroups.count ? `${counted(step.heldGroups.count, 'group')} held`
        : (step.failedMillisAgo ?? Infinity) < FAILING_NOW && 'failing';
      const condition = step.restored !== null && step.restored !== undefined
        ? `restoring ${step.restored}%` : state.condition === 'standby' ? 'standby'
        : step.view?.behindMillis >= 1000 && `${span(step.view.behindMillis)} behind`;
      paint(nodes.get('step ' + step.name), [step.view ? 'View' : step.kind.replace('Command h', 'H'), step.view ? counted(step.view.rows, 'row') : step.takes, rate, step.pipeline].filter(Boolean).join(' · '),
        [failing, condition, step.waiting && `${number(step.waiting)} held`, dead && `${number(dead)} dead`, step.timers && counted(step.timers, 'timer'),
          step.settings.type === 'LEFT' && step.records.miss && `${number(step.records.miss)} missed`, step.view?.unmatched && `${number(step.view.unmatched)} unmatched`].filter(Boolean).join(' · '),
        failing ? (step.outageMillis || step.hasGivenUp || step.heldGroups.count ? 'bad down' : 'bad') : dead || condition ? 'warn' : '');
    });
    for (const node of [...nodes.values()].filter(one => one.kind !== 'step')) {
      const table = state.tables.find(one => one.topic === node.name), lag = state.lag[node.name];
      const loading = table && !table.loaded;
      paint(node, table ? `table · ${table.isEstimate ? 'about ' : ''}${counted(table.rows, 'row')}` : 'topic',
        loading ? `loading ${table.percent}%` : lag === undefined ? '' : `lag ${number(lag)}`, loading ? 'warn' : '');
    }
    polls.set(state.instance, {time: Date.now(), steps: state.steps});
  }

  return {update};
})();
