/** Replays or discards letters. It first learns which they are, asks about just those, and then names each of them to the server. */
const closing = (() => {
  const AT_ONCE = 2000;
  const total = skipped => Object.values(skipped).reduce((sum, count) => sum + count, 0);
  const isSuperseded = reason => reason.endsWith('superseded');
  const superseded = result => total(Object.fromEntries(Object.entries(result.skipped).filter(([reason]) => isSuperseded(reason))));
  const skips = result => Object.entries(result.skipped).map(([reason, count]) => `${number(count)} ${isSuperseded(reason) ? 'superseded' : 'skipped'}: ${reason}.`);
  let told = 0;

  /** Each part is a request of its own, so that any instance can take it. */
  async function run(what, step, ids, force, bar) {
    const result = {closed: 0, skipped: {}};
    for (let from = 0; from < ids.length; from += AT_ONCE) {
      const some = ids.slice(from, from + AT_ONCE);
      const job = await records(what, null, {step, ids: some.join(), limit: some.length, force}).catch(error => { throw Object.assign(error, {result}); });
      if (job.error) throw Object.assign(new Error(job.error), {refused: true, result: {closed: result.closed + job.closed}});
      result.closed += job.closed;
      Object.entries({...job.skipped, 'it was already closed': some.length - job.chosen}).filter(([, count]) => count)
        .forEach(([reason, count]) => { result.skipped[reason] = (result.skipped[reason] || 0) + count; });
      bar.value = from + some.length;
    }
    return result;
  }

  function describe(query, key) {
    return [`Step ${query.step}`, query.id && `the letter ${query.id}`, query.reason && `reason ${query.reason}`, query.exception,
      (key ?? query.key) && `key ${key ?? query.key}`, query.since && `failed since ${moment(query.since)}`].filter(Boolean).join(', ') + '.';
  }

  async function confirm(what, query, key) {
    const dialog = $('confirm'), verb = what === 'replay' ? 'Replay' : 'Discard', latest = latestOnly();
    const title = el('h2', {id: 'confirm-title'}, 'Checking…'), notes = el('div'), bar = el('progress', {hidden: true});
    const force = el('input', {type: 'checkbox', onchange: check}), risk = el('p', {className: 'banner warn'});
    const forcing = el('div', {hidden: true}, risk, el('label', {}, force, 'Force: replay these too'));
    const go = Object.assign(button(verb, what === 'replay' ? 'primary' : 'danger', act), {disabled: true}), cancel = button('Cancel', '', () => dialog.close());
    dialog.replaceChildren(title, el('p', {}, describe(query, key)), notes, forcing, bar, el('div', {className: 'actions'}, cancel, go));
    dialog.showModal();
    cancel.focus();
    const choosing = records('chosen', query);

    /** A replay is first run dry, so that the question can say how many letters would really go. */
    function check() {
      [go.disabled, bar.hidden, title.textContent] = [true, false, 'Checking…'];
      latest(choosing.then(({ids}) => {
        bar.max = ids.length;
        return what === 'replay' ? run('dry-run', query.step, ids, force.checked, bar) : {closed: ids.length, skipped: {}};
      }), dry => {
        bar.hidden = true;
        if (dry.error) return show(title, `That cannot be done: ${dry.error.message}.`);
        const warnings = skips(dry), risks = warnings.filter(text => text.includes('forced'));
        if (risks.length) show(risk, risks.join(' ').replaceAll('skipped: ', 'at risk: '));
        forcing.hidden = !risk.textContent;
        title.textContent = dry.closed ? `${verb} ${counted(dry.closed, 'letter')}?`
          : superseded(dry) ? `Close ${counted(superseded(dry), 'superseded letter')}?` : bar.max && total(dry.skipped) ? 'None can be replayed as it is.' : 'No such letter is open any more.';
        notes.replaceChildren(el('p', {}, what === 'replay' ? 'Each goes to the step that it failed in, and to no other.' : 'They are closed for good, and their records are never processed.'),
          ...warnings.filter(text => !risks.includes(text)).map(text => el('p', {className: 'banner warn'}, text)));
        go.disabled = dry.closed + superseded(dry) === 0;
      });
    }

    async function act() {
      [go.disabled, force.disabled, bar.hidden, bar.value, cancel.textContent, title.textContent] = [true, true, false, 0, 'Hide', `${verb}ing…`];
      const {ids, mark} = await choosing, turn = ++told;
      const tell = (text, tone) => turn === told && show($('outcome'), text, 'banner ' + tone) !== false;
      const result = await run(what, query.step, ids, force.checked, bar).catch(error => ({error}));
      if (dialog.contains(title)) dialog.close();
      $('letters-title').focus();
      letters.refresh();
      if (result.error?.refused) tell(`The ${what} stopped after ${number(result.error.result.closed)} of ${counted(ids.length, 'letter')}: ${result.error.message}.`, 'bad');
      else if (result.error) {
        const isDone = await findOut(what, query, ids, result.error, tell);
        if (isDone && what === 'replay') await follow(query.step, mark, {closed: ids.length, skipped: {}}, tell);
      } else if (what === 'replay') await follow(query.step, mark, result, tell);
      else tell([`Discarded ${counted(result.closed, 'letter')}.`, ...skips(result)].join(' '), total(result.skipped) ? 'warn' : 'good');
    }

    check();
  }

  /** A request that got no answer may have been carried out, so the letters themselves are asked. */
  async function findOut(what, query, ids, error, tell) {
    const asked = new Set(ids), cause = `The ${what} got no answer (${error.message}).`;
    let open = null;
    for (let current = tell(`${cause} Finding out what was done…`, 'warn'); current; await pause(2000)) {
      open = await records('chosen', query).then(now => now.ids.filter(id => asked.has(id)).length, () => null);
      current = open === null ? tell(`${cause} Finding out what was done…`, 'warn')
        : tell(`${cause} ${number(ids.length - open)} of ${counted(ids.length, 'letter')} closed, ${number(open)} still open.`, 'warn') && open > 0;
    }
    return open === 0;
  }

  /** It goes on looking for a minute, as a record may be on its way between two steps. */
  async function follow(step, mark, result, tell) {
    for (let looks = 0, current = true; current; await pause(2000)) {
      const after = await records('aftermath', null, {step, mark, limit: 0}).catch(() => null);
      const failed = Math.min(result.closed, after?.failedAgain), waiting = Math.min(result.closed - failed, after?.waiting);
      const fates = after ? `: ${number(result.closed - failed - waiting)} succeeded, ${number(failed)} failed again, ${number(waiting)} still waiting.` : '. What became of them is not known yet.';
      current = tell([`Replayed ${counted(result.closed, 'letter')}${fates}`, ...skips(result)].join(' '), failed ? 'bad' : !after || waiting || total(result.skipped) ? 'warn' : 'good')
        && (!after || waiting > 0 || ++looks < 30);
    }
  }

  return {confirm};
})();
