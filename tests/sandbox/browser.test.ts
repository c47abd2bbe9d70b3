import { expect, test } from 'vitest'
import { findBrowsers } from '../../src/sandbox/browser.js'
import { temporaryFolder } from '../support/project.js'

test('browsers are found on the PATH and in Playwright’s cache, headless shells and newer builds first', () => {
  const wanted = [
    'bin/chromium-headless-shell',
    '.cache/ms-playwright/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell',
    '.cache/ms-playwright/chromium_headless_shell-999/chrome-linux/headless_shell',
    '.cache/ms-playwright/chromium-1200/chrome-linux64/chrome',
    'bin/google-chrome',
  ]
  const home = temporaryFolder(Object.fromEntries(wanted.map((file) => [file, '#!/bin/sh'])))
  expect(findBrowsers([`${home}/bin`], home).filter((file) => file.startsWith(home))).toEqual(
    wanted.map((file) => `${home}/${file}`),
  )
})
