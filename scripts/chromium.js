// Starts the system's Chromium, or the one that $CHROMIUM names. Playwright downloads no browser.
import { chromium } from 'playwright-core';

export const launchChromium = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
