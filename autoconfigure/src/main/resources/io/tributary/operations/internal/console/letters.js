/** Lists dead letters by cause, shows one, replays or discards them, and looks rows up. */
const letters = (() => {
  const PAGE = 8;
  const groups = new Map();
  let state = null, open = null, asked = 0;

  const url = (what, query) => `${here.replace(/[^/]*$/, '')}${state.recordsPath}/${what}` + (query ? '?' + new URLSearchParams(query) : '');
  const button = (text, className, onclick) => el('button', {type: 'button', className, onclick}, text);

  function filters() {
    const {age, ...chosen} = Object.fromEntries([...new FormData($('filters'))].filter(([, value]) => value));
    return age ? {...chosen, since: Date.now() - age} : chosen;
  }

  async function refresh(latest = state) {
    state = latest;
    offer($('filters').elements.step, state.steps.map(step => step.name));
    offer($('lookup').elements.table, state.tables.map(table => table.topic));
    $('why').hidden = !state.recordsPath || !state.tables.length;
    $('filters').hidden = !state.recordsPath;
    show($('read-only'), state.recordsPath && state.readOnly);
    if (!state.recordsPath) {
      return show($('no-letters'), 'Records are not shown. To see them, expose the endpoint tributaryrecords, and set its access to read-only or unrestricted.');
    }
    const turn = ++asked, chosen = filters(), filtered = Object.keys(chosen).length > 0;
    try {
      const all = await request(url('causes'));
      const causes = filtered ? await request(url('causes', chosen)) : all;
      if (turn !== asked) return;
      open = new Map();
      all.forEach(cause => open.set(cause.step, (open.get(cause.step) || 0) + cause.count));
      const total = some => some.reduce((sum, cause) => sum + cause.count, 0);
      show($('open'), (filtered ? number(total(causes)) + ' of ' : '') + number(total(all)) + ' open');
      show($('no-letters'), !causes.length && (all.length ? 'No open letter matches these filters.' : 'There are no open dead letters.'));
      list(causes);
    } catch (error) {
      show($('no-letters'), `The dead letters cannot be read: ${error.message}.`);
    }
  }

  /** Groups are changed in place and keep their order, so that nothing moves under the pointer or takes the focus away. */
  function list(causes) {
    const keyOf = cause => JSON.stringify([cause.step, cause.reason, cause.exception]);
    const wanted = new Set(causes.map(keyOf));
    [...groups].filter(([key]) => !wanted.has(key)).forEach(([key, group]) => {
      group.element.remove();
      groups.delete(key);
    });
    for (const cause of causes) {
      if (!groups.has(keyOf(cause))) groups.set(keyOf(cause), newGroup(cause));
      groups.get(keyOf(cause)).update(cause);
    }
  }

  function newGroup(cause) {
    const query = () => ({...filters(), step: cause.step, reason: cause.reason, exception: cause.exception});
    const seen = () => ({...query(), before: cause.newest + 1, limit: cause.count});
    const count = el('span', {className: 'count'}), times = el('span', {className: 'quiet'}), rows = el('ul', {className: 'rows'});
    const position = el('span', {className: 'quiet'});
    let skip = 0, shown = '';
    const turn = by => () => { skip += by; load(); };
    const older = button('Older', '', turn(-PAGE)), newer = button('Newer', '', turn(PAGE));
    const actions = el('div', {className: 'actions'},
      button('Replay all…', 'primary', () => confirm('replay', seen())), button('Discard all…', 'danger', () => confirm('discard', seen())));
    const element = el('details', {className: 'cause', ontoggle: load},
      el('summary', {}, count, el('span', {}, el('strong', {}, cause.step), ' ', el('span', {className: 'tag'}, cause.reason), ' ',
        cause.exception.replace(/.*\./, ''), times)),
      actions, rows, el('div', {className: 'actions'}, older, newer, position));
    $('causes').append(element);

    async function load() {
      if (!element.open) return;
      skip = Math.max(0, Math.min(skip, Math.floor((cause.count - 1) / PAGE) * PAGE));
      const page = await request(url('letters', {...query(), skip, limit: Math.min(PAGE, cause.count - skip)})).catch(() => null);
      if (!page) return show(position, 'These letters cannot be read now.');
      older.hidden = newer.hidden = cause.count <= PAGE;
      [older.disabled, newer.disabled] = [skip === 0, skip + PAGE >= cause.count];
      show(position, cause.count > PAGE && `${number(skip + 1)}–${number(skip + page.length)} of ${number(cause.count)}`);
      if (shown === page.map(letter => letter.id).join()) return;
      shown = page.map(letter => letter.id).join();
      rows.replaceChildren(...page.map(letter => el('li', {}, el('button', {type: 'button', onclick: () => inspect(letter)},
        el('code', {}, letter.key ?? '(no key)'), el('span', {}, letter.failure.message),
        el('span', {className: 'quiet'}, new Date(letter.failedAt).toLocaleTimeString())))));
    }

    function update(latest) {
      const changed = latest.count !== cause.count || latest.oldest !== cause.oldest;
      cause = latest;
      show(count, cause.count > 99999 ? Math.floor(cause.count / 1000) + 'k' : number(cause.count));
      show(times, `first ${span(Date.now() - cause.oldest)} ago, last ${span(Date.now() - cause.newest)} ago`);
      actions.hidden = Boolean(state.readOnly);
      if (changed) load();
    }

    return {element, update};
  }

  function inspect(letter) {
    const dialog = $('letter'), failure = letter.failure, table = state.steps.find(step => step.name === letter.step)?.tableByKey;
    const part = (title, text) => text !== null && text !== undefined && el('div', {}, el('h3', {}, title), el('pre', {tabIndex: 0}, text));
    const then = action => () => { dialog.close(); action(); };
    dialog.replaceChildren(el('div', {},
      el('h2', {id: 'letter-title', tabIndex: -1, autofocus: true}, letter.step, ' ', el('span', {className: 'tag bad'}, letter.reason)),
      el('p', {}, failure.message),
      el('p', {className: 'quiet'}, `${letter.source} · ${new Date(letter.failedAt).toLocaleString()} · ${counted(letter.attempts, 'attempt')}`),
      !letter.whole && el('p', {className: 'banner warn'}, 'The letter had no room for the whole record. A replay fetches it from its topic.'),
      part('Key', letter.key ?? '(none)'), part('Value', letter.value ?? '(none)'), part('Looked up', failure.mappedKey),
      letter.headers.length > 0 && part('Headers', letter.headers.map(header => header.join(': ')).join('\n')),
      failure.stackTrace && el('details', {}, el('summary', {}, 'Stack trace'), el('pre', {tabIndex: 0}, failure.stackTrace)),
      el('div', {className: 'actions'},
        table && failure.mappedKey && button('Why did this miss?', '', then(() => lookUp(table, failure.mappedKey))),
        !state.readOnly && button('Discard…', 'danger', then(() => confirm('discard', {id: letter.id, limit: 1}))),
        !state.readOnly && button('Replay…', 'primary', then(() => confirm('replay', {id: letter.id, limit: 1}))),
        button('Close', '', () => dialog.close()))));
    dialog.showModal();
  }

  async function run(what, query, progress) {
    let job = await request(url(what), query);
    while (job.running) {
      await new Promise(resolve => setTimeout(resolve, 250));
      job = await request(url('job', {id: job.id}));
      progress(job);
    }
    if (job.error) throw new Error(job.error);
    return job;
  }

  /** A replay is first run dry, so that the question can say how many letters would really go. */
  async function confirm(what, query) {
    const dialog = $('confirm'), verb = what === 'replay' ? 'Replay' : 'Discard';
    const title = el('h2', {id: 'confirm-title'}), notes = el('div'), bar = el('progress', {max: query.limit, hidden: true});
    const force = el('input', {type: 'checkbox', onchange: ask});
    const forcing = el('label', {hidden: true}, force, 'Force: replay these too');
    const go = button(verb, what === 'replay' ? 'primary' : 'danger', act), cancel = button('Cancel', '', () => dialog.close());
    const skips = job => Object.entries(job.skipped).map(([reason, count]) => `${number(count)} skipped: ${reason}.`);
    const progress = job => { bar.value = job.closed + Object.values(job.skipped).reduce((sum, count) => sum + count, 0); };
    dialog.replaceChildren(title, notes, forcing, bar, el('div', {className: 'actions'}, cancel, go));
    dialog.showModal();
    cancel.focus();

    async function ask() {
      [go.disabled, force.disabled, bar.hidden, title.textContent] = [true, true, false, `Checking ${counted(query.limit, 'letter')}…`];
      try {
        const job = what === 'replay' ? await run('dry-run', {...query, force: force.checked}, progress) : {closed: query.limit, skipped: {}};
        const superseded = Object.entries(job.skipped).find(([reason]) => reason.endsWith('superseded'))?.[1] ?? 0;
        title.textContent = job.closed === 0 && superseded > 0 ? `Close ${counted(superseded, 'superseded letter')}?` : `${verb} ${counted(job.closed, 'letter')}?`;
        notes.replaceChildren(el('p', {}, what === 'replay' ? 'Each goes to the step that it failed in, and to no other.'
          : 'They are closed for good, and their records are never processed.'), ...skips(job).map(text => el('p', {className: 'banner warn'}, text)));
        forcing.hidden = !force.checked && !skips(job).some(text => text.includes('forced'));
        go.disabled = job.closed + superseded === 0;
      } catch (error) {
        title.textContent = `That cannot be done: ${error.message}.`;
      }
      [force.disabled, bar.hidden] = [false, true];
    }

    async function act() {
      [go.disabled, force.disabled, bar.hidden, bar.value, cancel.textContent] = [true, true, false, 0, 'Hide'];
      title.textContent = `${verb}ing…`;
      try {
        const job = await run(what, {...query, force: force.checked}, progress);
        show($('outcome'), [`${verb}ed ${counted(job.closed, 'letter')}.`, ...skips(job)].join(' '), 'banner good');
      } catch (error) {
        show($('outcome'), `The ${what} did not finish: ${error.message}.`, 'banner bad');
      }
      if (dialog.contains(title)) dialog.close();
      $('letters-title').focus();
      refresh();
    }

    ask();
  }

  function lookUp(table, key) {
    const form = $('lookup');
    [form.elements.table.value, form.elements.key.value] = [table, key];
    form.elements.key.focus();
    if (key) form.requestSubmit();
  }

  $('lookup').onsubmit = async event => {
    event.preventDefault();
    const finding = await request(url('row', Object.fromEntries(new FormData($('lookup')))))
      .catch(error => ({explanation: `The table cannot be asked: ${error.message}.`}));
    $('finding').replaceChildren(el('div', {},
      el('p', {className: 'banner ' + (finding.outcome === 'found' ? 'good' : 'warn')}, finding.explanation),
      finding.row && el('pre', {tabIndex: 0}, finding.row)));
  };
  $('filters').onchange = () => refresh();
  $('filters').onsubmit = event => { event.preventDefault(); refresh(); };

  function filterBy(step) {
    $('filters').elements.step.value = step;
    $('letters-title').focus();
    refresh();
  }

  return {refresh, filterBy, lookUp, open: () => open};
})();
