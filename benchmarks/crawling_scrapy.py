"""Scrapy's side of the crawling benchmark. It may run in an environment of its own: `python THIS FEEDS DELAY TIMEOUT`.

It has less to do than the crawler: it keeps its state in memory, and stores no page.
"""

import json
import resource
import sys
import time
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess

fetched = []


class Feeds(scrapy.Spider):
    name = "feeds"

    def parse(self, response):
        for link in response.xpath("//item/link/text()").getall():
            yield scrapy.Request(link.partition("?")[0], self.page)

    def page(self, response):
        fetched.append(response.url)


def main() -> None:
    feeds, delay, timeout = sys.argv[1:]
    process = CrawlerProcess(
        {
            "ROBOTSTXT_OBEY": True,
            "DOWNLOAD_DELAY": float(delay),
            "RANDOMIZE_DOWNLOAD_DELAY": False,
            "DOWNLOAD_TIMEOUT": float(timeout),
            "DOWNLOAD_MAXSIZE": 10_000_000,
            "REDIRECT_MAX_TIMES": 10,
            "CONCURRENT_REQUESTS": 64,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
            "COOKIES_ENABLED": False,
            "HTTPPROXY_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "LOG_LEVEL": "CRITICAL",
        }
    )
    process.crawl(Feeds, start_urls=Path(feeds).read_text().split())
    started = time.process_time()
    process.start()
    seconds, megabytes = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"name": f"Scrapy {scrapy.__version__}", "urls": fetched, "cpu": seconds, "peak": megabytes}))


if __name__ == "__main__":
    main()
