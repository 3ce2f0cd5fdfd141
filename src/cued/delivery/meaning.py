"""How close in meaning a text is to the stored passages. The weights are fitted by `benchmarks.recall`."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from cued.delivery.embedding import Model, np
from cued.delivery.lexical import Key, Overlap
from cued.delivery.vectors import Matrix, VectorCache
from cued.workspace.paths import Workspace

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Any request to a programmer is somewhat like any note, and so is any text in a language that the model hardly knows.
# So a prompt's scores go down by how much nearer it is to one of these groups than to `_PARTICULARS`.
_BACKGROUNDS = (
    "refactor this function; clean up the code; add a comment here; rename this method; explain what this does; "
    "write a helper for that; make it shorter; add a button to the page; change the text of the label; "
    "move this into a separate file; implement the algorithm; add an option; remove that part; update the docs; "
    "make it look nicer; create a new component; write an example; convert it to another format; "
    "add a section to the document; what does this syntax mean; list everything; sort the items; change the colour; "
    "use a better name; write a short description; format the output; add a menu; define a class for it; "
    "have a look at this; finish the rest",
    "Kannst du das bitte ändern und mir sagen, warum es nicht geht; Wir müssen die Datei noch einmal prüfen",
    "Por favor cambia esto y dime por qué no funciona; Tenemos que revisar el archivo otra vez",
    "Peux-tu modifier cela et me dire pourquoi ça ne marche pas; Nous devons vérifier le fichier encore une fois",
    "Por favor mude isso e diga por que não funciona; Precisamos verificar o arquivo mais uma vez",
)
_PARTICULARS = (
    "the service reads its settings only at startup; requests time out after thirty seconds; "
    "the job runs every night and skips failed records; old clients still depend on this behaviour; "
    "the cache is not cleared when an account changes; the library is pinned because the next version breaks us; "
    "production differs from the local setup; the provider limits how often we may call it; "
    "records are kept for ninety days; two processes must not do this at the same time; "
    "the ids are not stable between environments; the build needs a tool that is installed separately; "
    "events can be lost during a restart; the device reports its state late; access is checked by the gateway; "
    "large files are processed in the background; the data is copied from another system; "
    "this only works on some platforms; the connection is shared by all workers; customers are billed in arrears"
)
_BACKGROUND_WEIGHT = 0.7
_LONE_WORD_WEIGHT = 0.6
_MOST_LONE_WORDS = 4  # each costs a run of the model
_SHARED_WORD_BONUS = 0.06
_CHANCE_OVERLAP = 1.5
_FLOOR = 0.30
_FLOOR_PER_TENFOLD = 0.11
_SMALL_STORE = 100
_CANDIDATES = 50


def fitted_floor(passages: int) -> float:
    """The best of many chance resemblances is higher than the best of a few, so the floor rises with the store."""
    return _FLOOR + _FLOOR_PER_TENFOLD * math.log10(max(passages / _SMALL_STORE, 1))


def closeness(
    workspace: Workspace, model: Model, matrix: Matrix, text: str, shared: Mapping[Key, Overlap], note_id: str = ""
) -> dict[Key, float]:
    """The scores of the nearest passages, and of those of `note_id`."""
    vector = model.embed([text])[0]
    cosines = matrix.cosines(vector)
    background = _BACKGROUND_WEIGHT * _background(workspace, model, vector)
    rows = np.argsort(-cosines)[:_CANDIDATES].tolist() + (matrix.rows_of(note_id) if note_id else [])
    without: dict[str, NDArray[np.float32]] = {}
    found = {}
    for row in dict.fromkeys(rows):
        score = float(cosines[row]) - background
        if overlap := shared.get(matrix.key(row)):
            score += _SHARED_WORD_BONUS * min(max(overlap.weight - _CHANCE_OVERLAP, 0), 2)
        # One word in common ("flag", "pool") lifts the cosine whatever its sense, so the rest of the text must agree.
        if overlap and len(overlap.telling) == 1 and score > _FLOOR * 0.75:
            word = overlap.telling[0]
            if word not in without and len(without) < _MOST_LONE_WORDS:
                without[word] = model.embed([re.sub(rf"(?i)\b{re.escape(word)}\b", "", text)])[0]
            rest = matrix.cosine(row, without[word]) if word in without else 0
            score -= _LONE_WORD_WEIGHT * (1 - overlap.of_passage) * max(float(cosines[row]) - rest, 0)
        found[matrix.key(row)] = score
    return found


def _background(workspace: Workspace, model: Model, vector: "NDArray[np.float32]") -> float:
    cache = VectorCache(workspace, model, "backgrounds")
    centres = [cache.embed(group.split("; ")).mean(axis=0) for group in (_PARTICULARS, *_BACKGROUNDS)]
    particular, *general = (float(centre @ vector / np.linalg.norm(centre)) for centre in centres)
    return max(general) - particular
