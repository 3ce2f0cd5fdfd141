"""How close in meaning a text is to the stored passages. The weights are fitted by `benchmarks.recall`."""

import math
import re
from collections.abc import Mapping
from itertools import islice, pairwise

from cued.notes.store import Store
from cued.recall.arithmetic import Vector, along, difference, dot, mean, unit, unpacked
from cued.recall.embedding import Model
from cued.recall.lexical import Key, Overlap
from cued.recall.matrix import Matrix
from cued.recall.vectors import VectorCache

# Any request to a programmer is somewhat like any note, and so is any text in a language that the model hardly knows.
# These stock texts, each group split at its semicolons, measure how much of a cosine is only that.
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
_BACKGROUND_WEIGHT = 0.3
# Without a limit, any prompt that sounds like a systems problem would bring the nearest note, however far that is.
_MOST_PARTICULAR = 0.1
_LONE_WORD_WEIGHT = 0.8
_MOST_LONE_WORDS = 3  # each costs a run of the model
_SHARED_WORD_BONUS = 0.06
_CHANCE_OVERLAP = 1.5
_CANDIDATES = 50
# By the number of passages. The best of many chance resemblances is higher than the best of a few.
FLOORS = {114: 0.303, 406: 0.382, 1000: 0.410}
_FLOOR_PER_TENFOLD = 0.11  # beyond the largest store that was fitted, it goes on rising as it did up to there


class Meaning:
    """A cosine, less what any two texts about software have in common, and with regard to the words they share."""

    def __init__(self, store: Store, model: Model, matrix: Matrix) -> None:
        self.model = model
        self.matrix = matrix
        groups = [group.split("; ") for group in (_PARTICULARS, *_BACKGROUNDS)]
        texts = [text for group in groups for text in group]
        rows = map(unit, map(unpacked, VectorCache(store.workspace, model, "backgrounds").vectors(texts)))
        parts = [list(islice(rows, len(group))) for group in groups]
        self._common = mean(parts[0] + parts[1])
        self._centres = [unit(mean(part)) for part in parts]

    @staticmethod
    def floor(passages: int) -> float:
        fitted = FLOORS[min(FLOORS)] + sum(
            (FLOORS[more] - FLOORS[fewer]) * math.log(min(passages, more) / fewer, more / fewer)
            for fewer, more in pairwise(FLOORS)
            if passages > fewer
        )
        return fitted + _FLOOR_PER_TENFOLD * max(math.log10(passages / max(FLOORS)), 0)

    def closeness(self, text: str, shared: Mapping[Key, Overlap], note_id: str = "") -> dict[Key, float]:
        """The scores of the nearest passages, and of those of `note_id`."""
        vector = self.model.embed(text)
        own = difference(vector, self._common)
        near, general = self.matrix.near(own, note_id), _BACKGROUND_WEIGHT * self._generality(vector)
        scores = {key: reach - general for key, reach in zip(near, along(own, near.values()), strict=True)}
        best = sorted(scores, key=lambda key: -scores[key])[:_CANDIDATES]
        lent: dict[str, Vector] = {}
        found = {}
        for key in dict.fromkeys([*best, *(key for key in near if key[0] == note_id)]):
            score = scores[key]
            if overlap := shared.get(key):
                score += _SHARED_WORD_BONUS * min(max(overlap.weight - _CHANCE_OVERLAP, 0), 2)
            # One word in common ("flag", "pool") lifts the cosine whatever its sense, so the rest must agree.
            if overlap and len(overlap.telling) == 1 and score > min(FLOORS.values()) * 0.75:
                word = overlap.telling[0]
                if word not in lent and len(lent) < _MOST_LONE_WORDS:
                    lent[word] = difference(vector, self.model.embed(re.sub(rf"(?i)\b{re.escape(word)}\b", "", text)))
                owed = dot(lent.get(word, vector), unit(near[key]))
                score -= _LONE_WORD_WEIGHT * (1 - overlap.of_passage) * max(owed, 0)
            found[key] = score
        return found

    def _generality(self, vector: Vector) -> float:
        particular, *general = (dot(centre, vector) for centre in self._centres)
        return max(max(general) - particular, -_MOST_PARTICULAR)
