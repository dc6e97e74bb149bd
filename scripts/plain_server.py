"""The peer of `slpn serve`: a pipeline behind FastAPI, as one would first write it."""

from typing import Annotated, Any

import spacy
import typer
import uvicorn
from fastapi import Body, FastAPI


def main(model: str, port: int = 8000) -> None:
    nlp, app = spacy.load(model), FastAPI()

    @app.post("/annotate")
    def annotate(texts: Annotated[list[str], Body(embed=True)]) -> dict[str, Any]:
        found = [
            [(e.start_char, e.end_char, e.label_, e._.confidence) for e in doc.ents]
            for doc in nlp.pipe(texts)
        ]
        return {"results": found}

    uvicorn.run(app, port=port, log_level="warning")


if __name__ == "__main__":
    typer.run(main)
