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

const here = location.origin + location.pathname.replace(/\/$/, '');

async function request(url, body) {
  const csrf = document.querySelector('meta[name=csrf]');
  const headers = {Accept: 'application/json'};
  if (body) {
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/);
    headers['Content-Type'] = 'application/json';
    if (csrf.content) headers[csrf.dataset.header] = csrf.content;
    else if (cookie) headers['X-XSRF-TOKEN'] = decodeURIComponent(cookie[1]);
  }
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET', headers, body: body && JSON.stringify(body), cache: 'no-store',
    signal: AbortSignal.timeout(url.endsWith('/state') ? 8000 : 300000)});
  if (response.redirected || response.status === 401) throw new Error('you must sign in again');
  if (response.status === 403) throw new Error('you are not allowed to do this');
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.json();
}
