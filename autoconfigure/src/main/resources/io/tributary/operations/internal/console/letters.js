/** Lists dead letters by cause. The address holds the question, and all that is shown or offered comes from its one answer. */
const letters = (() => {
  const FILTERS = ['step', 'reason', 'age', 'key'], form = $('filters'), groups = new Map(), latest = latestOnly();
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const nameOf = cause => [cause.step, cause.reason, cause.exception].join(' ');
  let answer = null, wasDenied = false;

  function ask(changes) {
    Object.assign(asked, changes);
    Object.keys(asked).filter(name => !asked[name]).forEach(name => delete asked[name]);
    history.replaceState(null, '', '#' + new URLSearchParams(asked));
    return refresh();
  }

  /** Nothing stays on the screen that the new filters might not choose. */
  function filter() {
    list([]);
    show($('no-letters'), 'Reading the dead letters…');
    return ask({...Object.fromEntries(FILTERS.map(name => [name, form.elements[name].value.trim()])), skip: 0});
  }

  function refresh() {
    if (!state) return null;
    offer(form.elements.step, state.steps.map(step => step.name));
    form.hidden = !state.recordsPath;
    show($('read-only'), state.recordsPath && state.readOnly);
    const {age, group, skip, ...named} = asked, filters = {...named, ...(age && {since: Date.now() - age})};
    const question = state.recordsPath ? records('listing', {...filters, group: group || '', skip: skip || 0})
      : Promise.reject(new Error('the endpoint tributaryrecords must be exposed, with the access read-only or unrestricted'));
    return latest(question, listing => {
      const isDenied = Boolean(listing.error?.refused || !state.recordsPath);
      if (isDenied && !wasDenied) forget();
      wasDenied = isDenied;
      answer = listing.error ? null : {...listing, filters, group};
      list(answer?.causes ?? []);
      const all = answer && Object.values(answer.open).reduce((sum, count) => sum + count, 0);
      const chosen = answer?.causes.reduce((sum, cause) => sum + cause.count, 0);
      show($('open'), answer && (chosen === all ? '' : number(chosen) + ' of ') + number(all) + ' open');
      show($('no-letters'), !answer ? `Records are not shown: ${listing.error.message}.`
        : !chosen && (all ? 'No open letter matches these filters.' : 'There are no open dead letters.'));
    });
  }

  /** For when records may no longer be seen. */
  function forget() {
    answer = null;
    list([]);
    [$('letter'), $('confirm')].forEach(dialog => dialog.close());
    [$('letter'), $('confirm'), $('troubles')].forEach(part => part.replaceChildren());
    explain.forget();
  }

  /** Groups are changed in place and keep their order, so that nothing moves under the pointer or takes the focus away. */
  function list(causes) {
    const wanted = new Set(causes.map(nameOf));
    [...groups].filter(([name]) => !wanted.has(name)).forEach(([name, group]) => {
      group.element.remove();
      groups.delete(name);
    });
    for (const cause of causes) {
      if (!groups.has(nameOf(cause))) groups.set(nameOf(cause), newGroup(cause));
      groups.get(nameOf(cause)).update(cause);
    }
  }

  function newGroup(cause) {
    const name = nameOf(cause), count = el('span', {className: 'count'}), times = el('span', {className: 'quiet'});
    const rows = el('ul', {className: 'rows'}), position = el('span', {className: 'quiet'});
    const close = what => () => closing.confirm(what, {...answer.filters, step: cause.step, reason: cause.reason, exception: cause.exception, before: cause.newest + 1});
    const turn = by => () => ask({skip: answer.skip + by * answer.pageSize});
    const newer = button('Newer', '', turn(-1)), older = button('Older', '', turn(1));
    const actions = el('div', {className: 'actions'}, button('Replay all…', 'primary', close('replay')), button('Discard all…', 'danger', close('discard')));
    const toggle = event => {
      event.preventDefault();
      ask({group: element.open ? '' : name, skip: 0});
    };
    const element = el('details', {className: 'cause'},
      el('summary', {onclick: toggle}, count, el('span', {}, el('strong', {}, cause.step), ' ', el('span', {className: 'tag'}, cause.reason), ' ',
        cause.exception.replace(/.*\./, ''), times)),
      actions, rows, el('div', {className: 'actions'}, newer, older, position));
    $('causes').append(element);
    let shown = '';

    function update(latestCause) {
      cause = latestCause;
      element.open = answer.group === name;
      const page = element.open ? answer.letters : [];
      show(count, cause.count > 99999 ? Math.floor(cause.count / 1000) + 'k' : number(cause.count));
      show(times, `first ${span(Date.now() - cause.oldest)} ago, last ${span(Date.now() - cause.newest)} ago`);
      actions.hidden = Boolean(state.readOnly);
      newer.hidden = older.hidden = cause.count <= answer.pageSize;
      [newer.disabled, older.disabled] = [answer.skip === 0, answer.skip + answer.pageSize >= cause.count];
      show(position, !older.hidden && `${number(answer.skip + 1)}–${number(answer.skip + page.length)} of ${number(cause.count)}`);
      if (shown === page.map(letter => letter.id).join()) return;
      shown = page.map(letter => letter.id).join();
      rows.replaceChildren(...page.map(letter => el('li', {}, el('button', {type: 'button', onclick: () => inspect(letter)},
        el('code', {}, letter.key ?? '(no key)'), el('span', {}, letter.failure.message),
        el('span', {className: 'quiet'}, `${moment(letter.failedAt)} · ${counted(letter.attempts, 'attempt')}`)))));
    }

    return {element, update};
  }

  function inspect(letter) {
    const dialog = $('letter'), failure = letter.failure;
    const then = action => () => { dialog.close(); action(); };
    const close = what => then(() => closing.confirm(what, {step: letter.step, id: letter.id}, letter.key));
    dialog.replaceChildren(el('div', {},
      el('h2', {id: 'letter-title', tabIndex: -1, autofocus: true}, letter.step, ' ', el('span', {className: 'tag bad'}, letter.reason)),
      el('p', {}, failure.message),
      el('p', {className: 'quiet'}, `${letter.source} · ${moment(letter.failedAt)} · ${counted(letter.attempts, 'attempt')}`),
      !letter.whole && el('p', {className: 'banner warn'}, 'The letter had no room for the whole record. A replay fetches it from its topic.'),
      part('Key', letter.key ?? '(none)'), part('Value', letter.value ?? '(none)'), part('Looked up', failure.mappedKey),
      letter.headers.length > 0 && part('Headers', letter.headers.map(header => header.join(': ')).join('\n')),
      failure.stackTrace && el('details', {}, el('summary', {}, 'Stack trace'), el('pre', {tabIndex: 0}, failure.stackTrace)),
      el('div', {className: 'actions'},
        failure.mappedKey && button('Why did this miss?', '', then(() => explain.ask('lookup ' + (failure.message.match(/^In the earlier step '(.*?)': /)?.[1] ?? letter.step), failure.mappedKey, letter.at))),
        !state.readOnly && button('Discard…', 'danger', close('discard')), !state.readOnly && button('Replay…', 'primary', close('replay')),
        button('Close', '', () => dialog.close()))));
    dialog.showModal();
  }

  offer(form.elements.step, [asked.step || '']);
  FILTERS.forEach(name => { form.elements[name].value = asked[name] || ''; });
  onhashchange = () => location.reload();
  form.oninput = filter;
  form.onsubmit = event => event.preventDefault();

  function filterBy(step) {
    form.elements.step.value = step;
    $('letters-title').focus();
    filter();
  }

  return {refresh, forget, filterBy, open: () => answer?.open, failureOf: step => answer?.failures[step]};
})();
