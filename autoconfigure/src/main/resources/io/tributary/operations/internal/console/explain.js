/** Tells why a lookup misses and where a view's result comes from, and shows one step. */
const explain = (() => {
  const form = $('lookup'), latest = latestOnly(), latestStep = latestOnly();
  const banner = (tone, text) => el('p', {className: 'banner ' + tone}, text);
  /** A key from a record is looked up with its blanks, which may be why it missed. */
  let shownStep = null, isExact = false;

  function update() {
    const choices = [...state.steps.filter(step => step.tables.length).map(step => ['lookup ' + step.name, `The join ${step.name}`]),
      ...state.steps.filter(step => step.view).map(step => ['origins ' + step.name, `The view ${step.name}`]),
      ...state.tables.map(table => ['row ' + table.topic, `The table ${table.topic}`])];
    choices.filter(([value]) => ![...form.elements.subject.options].some(option => option.value === value))
      .forEach(([value, label]) => form.elements.subject.append(el('option', {value}, label)));
    $('why').hidden = !state.recordsPath || !choices.length;
    const join = state.steps.find(step => form.elements.subject.value === 'lookup ' + step.name)?.settings ?? {};
    const hasKey = ['mapped-key', 'key-mapper', 'row-key', 'row-key-mapper'].some(name => join[name]) || join.match === 'LONGEST_PREFIX';
    $('at').hidden = !join.at || !hasKey;
    show($('key-name'), join.at && !hasKey ? join.at : 'Key');
    if ($('step').open && shownStep) shownStep();
  }

  /** An answer goes as soon as its question is changed. */
  function clear() {
    latest(Promise.resolve(), () => {});
    $('finding').replaceChildren();
  }

  function finding({outcome, explanation, row, before, after}) {
    return [banner(outcome === 'found' ? 'good' : 'warn', explanation), part('Found', row), part('Nearest before', before), part('Nearest after', after)];
  }

  function origins(rows) {
    return !rows.length ? [banner('warn', 'The view has no row with this key.')] : rows.flatMap(row => [
      row.isBehind && banner('warn', 'A row that it used has changed, and the result is about to follow.'), part('Input', row.input),
      ...row.steps.flatMap(step => [
        ...step.lookups.map(({table, asked, rows: found}) => found.length ? part(`${step.name} found ${asked} in ${table}`, found.join('\n'))
          : banner('warn', `${step.name} found nothing for ${asked} in ${table}.`)),
        (step.hasLetter || !step.hasResult) && banner('warn', `${step.name} ${step.hasLetter ? 'has failed, and has a dead letter' : 'gives no result'}.`)])]);
  }

  form.oninput = () => { isExact = false; clear(); update(); };
  form.onsubmit = event => {
    event.preventDefault();
    const [what, name] = form.elements.subject.value.split(' '), key = isExact ? form.elements.key.value : form.elements.key.value.trim();
    $('finding').replaceChildren(el('p', {className: 'quiet'}, 'Looking…'));
    latest(records(what, {[what === 'row' ? 'table' : 'step']: name, key, at: form.elements.at.value.trim()}), answer => $('finding').replaceChildren(
      el('div', {}, ...(answer.error ? [banner('bad', `That cannot be told: ${answer.error.message}.`)] : what === 'origins' ? origins(answer) : finding(answer)))));
  };

  function ask(subject, key, at) {
    $('step').close();
    [form.elements.subject.value, form.elements.key.value, form.elements.at.value] = [subject, key, at ?? ''];
    isExact = true;
    clear();
    update();
    form.elements.key.focus();
    if (key) form.requestSubmit();
  }

  /** Figures and records are renewed with each poll. The buttons stay, so that the focus does. */
  function openStep(name) {
    const dialog = $('step'), figures = el('div'), misses = el('div'), step = () => state.steps.find(one => one.name === name);
    const lines = (object, keep = () => true) => Object.entries(object).filter(keep).map(([key, value]) => `${key}: ${value}`).join('\n') || null;
    const counts = (prefix, object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [prefix + key, value]));
    let missed = '';
    shownStep = () => latestStep(state.recordsPath ? records('details', {step: name}) : Promise.resolve({}), ({held = [], misses: last = []}) => {
      const {records: events, drops, deadLetters, waiting, timers, settings} = step(), failure = letters.failureOf(name);
      figures.replaceChildren(el('div', {},
        failure && part(`Last failure, ${span(Date.now() - failure.time)} ago`, `${failure.reason}: ${failure.message}`),
        part(`Figures on ${state.instance}`, lines({...events, ...counts('dropped, ', drops), ...counts('dead, ', deadLetters), held: waiting, timers}, ([, count]) => count)),
        held.length > 0 && part('Oldest held records', held.map(one => `${one.key} · ${one.source} · for ${span(Date.now() - one.since)}`).join('\n')),
        part('Settings', lines(settings))));
      if (missed !== JSON.stringify(last)) {
        misses.replaceChildren(...(last.length ? [el('h3', {}, 'Recent misses')] : []),
          ...last.map(({key, at}) => button(at ? `${key} at ${at}` : key, 'miss', () => ask('lookup ' + name, key, at))));
      }
      missed = JSON.stringify(last);
    });
    dialog.replaceChildren(el('h2', {id: 'step-title', tabIndex: -1, autofocus: true}, `${step().kind} ${name}`), figures, misses,
      el('div', {className: 'actions'},
        state.recordsPath && step().view && button('Where does a result come from?', '', () => ask('origins ' + name, '')),
        state.recordsPath && button('Its dead letters', '', () => { dialog.close(); letters.filterBy(name); }), button('Close', '', () => dialog.close())));
    dialog.showModal();
    shownStep();
  }

  /** For when records may no longer be seen. */
  function forget() {
    clear();
    form.reset();
    $('step').close();
    $('step').replaceChildren();
  }

  return {update, ask, openStep, forget};
})();
