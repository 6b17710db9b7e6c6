"""Which outlet a page belongs to."""

from collections import defaultdict
from collections.abc import Iterable

import sqlalchemy as sa

from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import outlet_sites, outlets


def name_outlet(connection: sa.Connection, name: str, group: str | None) -> None:
    """Records an outlet. It keeps its group when none is given."""
    insert = upsert(connection, outlets).values(name=name, group=group)
    kept = sa.func.coalesce(insert.excluded.group, outlets.c.group)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"group": kept}))


def claim_sites(connection: sa.Connection, outlet: str, sites: Iterable[str]) -> None:
    """Records that the outlet publishes on these sites."""
    rows = [{"site": site, "outlet": outlet} for site in set(sites)]
    connection.execute(upsert(connection, outlet_sites).on_conflict_do_nothing(), rows)


class Claims:
    """The named outlets that publish on some sites."""

    def __init__(self, connection: sa.Connection, sites: Iterable[str]) -> None:
        self._outlets: dict[str, list[str]] = defaultdict(list)
        for site, outlet in connection.execute(sa.select(outlet_sites).where(outlet_sites.c.site.in_(set(sites)))):
            self._outlets[site].append(outlet)

    def outlet(self, site: str, named: str | None = None, listed_site: str | None = None) -> str:
        """The outlet of a page on `site`, which a feed of the outlet `named` listed as being on `listed_site`."""
        claimants = self._outlets[site]
        if len(claimants) == 1:
            return claimants[0]
        return named if named and (named in claimants or site == listed_site) else site
