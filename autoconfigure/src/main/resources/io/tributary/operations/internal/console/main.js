(() => {
  const CONDITIONS = {
    'running': ['good', 'Running'],
    'idle': ['warn', 'Not started'],
    'loading-tables': ['warn', 'Loading tables'],
    'starting': ['warn', 'Starting'],
    'standby': ['warn', 'Standing by', 'Instances with another plan are running. This one takes over when they have left.'],
    'rebalancing': ['warn', 'Rebalancing', 'A rebalance or a restore is taking long.'],
    'impaired': ['bad', 'Impaired', 'Responses are not being delivered. The log has the cause.'],
    'broker-unreachable': ['bad', 'No broker', 'The Kafka broker does not answer.'],
    'stopped': ['bad', 'Stopped'],
    'stalled': ['bad', 'Stalled', 'Something is stuck. The log has its stack.'],
    'dead': ['bad', 'Dead', 'Streams has died. The log has the cause, and a restart goes on from the last commit.']};
  let answered = null, reading = null;

  function troubles(state, [tone, , explanation]) {
    const all = [[tone, explanation && [explanation, state.stuck].filter(Boolean).join(' ')],
      ...state.steps.filter(step => step.outageMillis).map(step =>
        ['warn', `${step.name} has been sitting out an outage for ${span(step.outageMillis)}, and holds ${counted(step.waiting, 'record')}.`]),
      ...state.steps.filter(step => step.heldGroups.count).map(({name, heldGroups: {count, causes}}) =>
        ['bad', `${name} holds the changes of ${counted(count, 'group')}: ${Object.entries(causes).map(([group, cause]) => `${group} (${cause})`).join(', ')}.`])];
    $('troubles').replaceChildren(...all.filter(([, text]) => text).map(([colour, text]) => el('p', {className: 'banner ' + colour}, text)));
  }

  async function poll() {
    try {
      const {report, ...rest} = await request(here + '/state'), state = {...report, ...rest};
      const condition = CONDITIONS[state.condition] || ['warn', state.condition];
      answered = Date.now();
      document.title = `${state.application} · Tributary`;
      show($('application'), state.application);
      show($('condition'), condition[1], 'pill ' + condition[0]);
      show($('lost'), '');
      troubles(state, condition);
      topology.update(state, letters.open());
      // The first count of a long topic takes a while, and must not hold up the picture.
      reading ??= letters.refresh(state).finally(() => { reading = null; });
    } catch (error) {
      show($('condition'), 'No connection', 'pill bad');
      show($('lost'), `The server has been lost (${error.message}). `
        + (answered ? `What you see is from ${new Date(answered).toLocaleTimeString()}. ` : '') + 'Trying again.');
    }
    document.body.classList.toggle('stale', !$('lost').hidden);
    setTimeout(poll, 2000);
  }

  poll();
})();
