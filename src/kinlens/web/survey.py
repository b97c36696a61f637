"""The participants' site. It has one page, which shows consent, the next trial or the code."""

import re
import secrets
from base64 import b64encode
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import FastAPI, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from kinlens.progress import log
from kinlens.study.errors import StudyError
from kinlens.study.folder import MOST_TRIALS, OLDEST, Study, check_stimuli, read_consent
from kinlens.study.store import Due, Finished, Store
from kinlens.web.guard import LOOPBACK, Audience
from kinlens.web.site import error_page, new_site, page

# Ours, Prolific's and MTurk's, in any letter case.
ID_PARAMETERS = ("participant", "prolific_pid", "workerid")
ID_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,79}"
LARGEST_FORM = 4096

Participant = Annotated[str, Form(pattern=f"^{ID_PATTERN}$")]


def _participant_in(request: Request) -> str:
    query = {name.lower(): value.strip() for name, value in request.query_params.items()}
    given = next((query[name] for name in ID_PARAMETERS if query.get(name)), None)
    if given is None:
        return f"anon-{secrets.token_hex(12)}"
    if not re.fullmatch(ID_PATTERN, given):
        raise HTTPException(
            400,
            "The participant id in this link is not valid: it may have up to 80 letters, digits "
            "and the signs _ . @ -. Please open the link again from your invitation.",
        )
    return given


def _onward(participant: str) -> RedirectResponse:
    return RedirectResponse(f"/?{urlencode({'participant': participant})}", 303)


def _inline(image: Path) -> str:
    # An image inside the page has no name, address or date, and needs no route to files.
    return f"data:image/png;base64,{b64encode(image.read_bytes()).decode()}"


def survey_site(study: Study, audience: Audience = LOOPBACK) -> FastAPI:
    check_stimuli(study)
    store, settings = Store(study), study.settings
    consent = re.split(r"\n\s*\n", read_consent(study, draft_ok=audience == LOOPBACK))
    app = new_site(LARGEST_FORM, audience)

    @app.get("/")
    def show(request: Request) -> HTMLResponse:
        participant = _participant_in(request)
        shared = {"participant": participant, "settings": settings}
        match store.visit(participant):
            case Due(number, total, trial):
                images = [
                    _inline(study.stimulus(face, trial.region))
                    for face in trial.faces(study.design.pairs)
                ]
                return page(
                    "survey/trial.html", number=number, total=total, images=images, **shared
                )
            case Finished(code):
                return page("survey/finished.html", code=code, **shared)
            case _:
                return page("survey/consent.html", paragraphs=consent, oldest=OLDEST, **shared)

    @app.post("/consent")
    def enrol(
        participant: Participant,
        agree: Annotated[Literal["yes"], Form()],
        gender: Annotated[Literal["female", "male", "other"] | None, Form()] = None,
        age: Annotated[int | None, Form(ge=1, le=OLDEST)] = None,
    ) -> RedirectResponse:
        store.enrol(participant, *((gender, age) if settings.ask_gender_and_age else ()))
        return _onward(participant)

    @app.post("/answer")
    def answer(
        participant: Participant,
        trial: Annotated[int, Form(ge=1, le=MOST_TRIALS)],
        related: Annotated[bool, Form()],
        familiar: Annotated[bool, Form()],
        response_ms: Annotated[int | None, Form(ge=0, lt=2**63)] = None,
    ) -> RedirectResponse:
        if not store.answer(participant, trial, related, familiar, response_ms):
            raise HTTPException(409, "That pair has not been shown to you. Open your link again.")
        return _onward(participant)

    @app.exception_handler(StudyError)
    def apologise(_: Request, error: StudyError) -> HTMLResponse:
        log.error("error: %s", error)
        return error_page(503, "The study cannot save answers just now. Please reload in a while.")

    return app
