"""Signing in, by the printed link or by a form, and out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from newsvoices.api.access import Trusted, end_session, is_token, start_session
from newsvoices.api.dashboard.render import redirect, render

router = APIRouter()


@router.get("/signin")
def signin_page(request: Request, token: str | None = None, back: str = "/") -> Response:
    return render(request, "signin.html", back=back) if token is None else signin_form(request, token, back)


@router.post("/signin")
def signin_form(request: Request, token: Annotated[str, Form()] = "", back: Annotated[str, Form()] = "/") -> Response:
    """Takes the token, or the whole link that holds it."""
    if not any(is_token(request, given.strip()) for given in (token, token.partition("/signin?token=")[2])):
        return render(request, "signin.html", 401, back=back, wrong=True)
    response = redirect(back)
    start_session(request, response)
    return response


@router.post("/signout")
def signout_form(request: Request, trusted: Trusted) -> Response:
    response = redirect("/")
    if trusted:
        end_session(request, response)
    return response
