import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.dates import cell_date, local_day
from newsvoices.errors import InputError

FORMS = ["%Y-%m-%d", "%d/%m/%Y %H:%M", "%Y%m%d%H%M", "%a, %d %b %Y %H:%M:%S GMT", "%B %d, %Y %I:%M %p", "%A %d.%m.%Y"]
PIECES = [*"/.-:+, TZ年²٣0", "4", "13", "99", "2025", "0001", "9999", "March", "mar", "23:59", "UTC", "pm", "9" * 9]


@pytest.mark.parametrize("form", FORMS)
@given(st.datetimes(dt.datetime.fromisoformat("1900-01-01"), dt.datetime.fromisoformat("2099-01-01")))
def test_any_day_that_is_written_is_read_back(form, moment):
    assert cell_date(moment.strftime(form), lambda: "dmy").date() == moment.date()


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_plausible_day_or_a_message(text):
    try:
        moment = cell_date(text, lambda: None)
    except InputError as error:
        assert "date" in str(error)
    else:
        assert 1599 <= local_day(moment, "Asia/Tokyo").year <= 2200
