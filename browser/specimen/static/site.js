// What the pages share in place of a framework.
'use strict';

/** @param {string} selector @returns {HTMLElement} */
const $ = selector => document.querySelector(selector);

/** @param {string} selector @returns {HTMLElement[]} */
const $$ = selector => [...document.querySelectorAll(selector)];

/**
 * Handles real events by delegation, so that no element has a listener of its own.
 * @param {string} type @param {string} selector @param {(element: HTMLElement, event: Event) => void} handle
 */
function on(type, selector, handle) {
  document.addEventListener(type, event => {
    const element = event.target.closest?.(selector);
    if (element && event.isTrusted) handle(element, event);
  });
}

/** @param {string} text */
function toast(text) {
  $('#toast').textContent = text;
}

/** Resolves when the server has taken so long to answer. @param {number} millis @returns {Promise<Response>} */
const api = millis => fetch(`/api/slow?ms=${millis}`);
