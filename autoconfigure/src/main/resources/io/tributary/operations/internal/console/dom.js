'use strict';

const $ = id => document.getElementById(id);

/** Makes an element. Children that are text stay text, which is the only way that anything from a record reaches the page. */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(child => child !== null && child !== undefined && child !== false));
  return element;
}

function show(element, text, className) {
  element.hidden = !text;
  if (element.textContent !== (text || '')) element.textContent = text || '';
  if (className !== undefined) element.className = className;
}

/** Adds the options that a list lacks, and leaves the user's choice alone. */
function offer(select, values) {
  values.filter(value => ![...select.options].some(option => option.value === value))
    .forEach(value => select.append(el('option', {value}, value)));
}

const number = value => value.toLocaleString('en');
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

function span(millis) {
  const seconds = Math.max(0, Math.round(millis / 1000));
  return seconds < 90 ? `${seconds} s` : seconds < 5400 ? `${Math.round(seconds / 60)} min`
    : seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

const button = (text, className, onclick) => el('button', {type: 'button', className, onclick}, text);
const part = (title, text) => text !== null && text !== undefined && el('div', {}, el('h3', {}, title), el('pre', {tabIndex: 0}, text));
const moment = time => new Date(time).toLocaleString(undefined, {dateStyle: 'short', timeStyle: 'medium'});
const pause = millis => new Promise(resolve => setTimeout(resolve, millis));

/** Gives a function that drops its answer if it has been called again meanwhile, so that a slow answer never replaces a newer one. */
function latestOnly() {
  let turn = 0;
  return async (question, take) => {
    const own = ++turn, answer = await question.catch(error => ({error}));
    if (own === turn) take(answer);
  };
}

const here = location.origin + location.pathname.replace(/\/$/, '');
/** What the server last said of itself. */
let state = null;

/** A server takes its CSRF token either as it has sent it to the page or as it stands in the cookie, and refuses the other before it acts. */
function csrfHeaders() {
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/), sent = state.csrf?.split(/:(.*)/);
  return [sent ? {[sent[0]]: sent[1]} : {}, ...(cookie ? [{'X-XSRF-TOKEN': decodeURIComponent(cookie[1])}] : [])];
}

/** Its error has `refused` if the server has answered, and so has not done what was asked. */
async function request(url, body) {
  let response;
  for (const csrf of body ? csrfHeaders() : [{}]) {
    response = await fetch(url, {
      method: body ? 'POST' : 'GET', body: body && JSON.stringify(body), cache: 'no-store', redirect: 'manual',
      headers: {Accept: 'application/json', ...(body && {'Content-Type': 'application/json'}), ...csrf},
      signal: AbortSignal.timeout(url.endsWith('/state') ? 8000 : 300000)});
    if (response.status !== 403) break;
  }
  const refuse = text => { throw Object.assign(new Error(text), {refused: true}); };
  if (response.type === 'opaqueredirect' || response.status === 401) refuse('you must sign in again');
  if (response.status === 403) refuse('you are not allowed to do this');
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error || `the server answered ${response.status}`);
  const answer = await response.json();
  return response.headers.has('Tributary-Csrf') ? {...answer, csrf: response.headers.get('Tributary-Csrf')} : answer;
}

const records = (what, query, body) =>
  request(`${here.replace(/[^/]*$/, '')}${state.recordsPath}/${what}` + (query ? '?' + new URLSearchParams(query) : ''), body);
