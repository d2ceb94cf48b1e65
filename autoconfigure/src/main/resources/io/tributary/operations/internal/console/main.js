(() => {
  const CONDITIONS = {
    'running': ['good', 'Running'],
    'idle': ['warn', 'Not started'],
    'loading-tables': ['warn', 'Loading tables'],
    'starting': ['warn', 'Starting'],
    'standby': ['warn', 'Standing by', 'Instances with another plan are running. This one takes over when they have left.'],
    'group-in-use': ['bad', 'Kept out', 'A plain consumer is in this application\'s group. Health names it.'],
    'rebalancing': ['warn', 'Rebalancing', 'A rebalance or a restore is taking long.'],
    'impaired': ['bad', 'Impaired', 'Responses are not being delivered. The log has the cause.'],
    'broker-unreachable': ['bad', 'No broker', 'The Kafka broker does not answer.'],
    'stopped': ['bad', 'Stopped'],
    'stalled': ['bad', 'Stalled', 'Something is stuck. The log has its stack.'],
    'dead': ['bad', 'Dead', 'Streams has died. The log has the cause, and a restart goes on from the last commit.']};
  let answered = null, reading = null;

  function trouble(step) {
    const failure = letters.failureOf(step.name), cause = failure ? ` Last failure: ${failure.message}` : '', {count, causes} = step.heldGroups;
    return step.outageMillis ? `${step.name} has been sitting out an outage for ${span(step.outageMillis)}, and holds ${counted(step.waiting, 'record')}.${cause}`
      : step.hasGivenUp && step.failedMillisAgo < 60000 ? `${step.name} has given up waiting for its dependency, and its records are dead letters.${cause}`
      : count > 0 && `${step.name} holds the changes of ${counted(count, 'group')}: ${Object.entries(causes).map(([group, why]) => `${group} (${why})`).join(', ')}.`;
  }

  function troubles([tone, , explanation]) {
    const all = [[tone, explanation && [explanation, state.stuck].filter(Boolean).join(' ')], ...state.steps.map(step => ['bad', trouble(step)])];
    $('troubles').replaceChildren(...all.filter(([, text]) => text).map(([colour, text]) => el('p', {className: 'banner ' + colour}, text)));
  }

  async function poll() {
    try {
      const {report, ...rest} = await request(here + '/state');
      state = {...report, ...rest};
      const condition = CONDITIONS[state.condition] || ['warn', state.condition];
      answered = Date.now();
      document.title = `${state.application} · Tributary`;
      show($('application'), state.application);
      show($('condition'), condition[1], 'pill ' + condition[0]);
      show($('lost'), '');
      troubles(condition);
      topology.update(letters.open());
      explain.update();
      // The first count of a long topic takes a while, and must not hold up the picture.
      reading ??= letters.refresh().finally(() => { reading = null; });
    } catch (error) {
      if (error.refused) letters.forget();
      show($('condition'), error.refused ? 'Signed out' : 'No connection', 'pill bad');
      show($('lost'), (error.refused ? `Reload the page: ${error.message}. ` : `The server has been lost (${error.message}). `)
        + (answered ? `What you see is from ${new Date(answered).toLocaleTimeString()}. ` : '') + 'Trying again.');
    }
    document.body.classList.toggle('stale', !$('lost').hidden);
    setTimeout(poll, 2000);
  }

  poll();
})();
