"""Remakes docs/dashboard.png from the demo. It needs Chromium, on PATH or in the variable CHROMIUM."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "dashboard.png"


def photograph(link: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 1200})
        tab.goto(link)
        tab.wait_for_selector("#trend .point")
        tab.screenshot(path=PICTURE)


def main() -> None:
    command = [sys.executable, "-m", "newsvoices", "demo", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as demo:
        assert demo.stderr
        try:
            link = next(line.split()[-1] for line in demo.stderr if line.startswith("Dashboard:"))
            next(line for line in demo.stderr if "Ctrl-C" in line)
            photograph(link)
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
