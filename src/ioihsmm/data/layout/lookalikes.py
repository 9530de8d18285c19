"""Names that laboratories give to the standard columns."""

from ..formats.header import words

_NOUNS = {
    "subject": "subject subj sub sbj animal mouse mice rat monkey participant pid pp rfid nickname "
    "individual observer patient bird fish eartag earmark tier maus ratte proband sujet souris "
    "sujeto ratón rata",
    "session": "session sess ses day date sitzung datum séance jour sesión día fecha",
    "trial": "trial trials ntrial trl",
    "time": "time times t timestamp stamp onset clock elapsed",
    "stimulus": "contrast coherence strength",
    "reward": "reward rewarded rewards rew outcome feedback correct hit success win won reinforced",
    "part": "block blocks run epoch bout rule phase stage set switch reversal",
    "setting": "block blocks run epoch bout rule phase stage set level step protocol task program "
    "condition cond context treatment drug dose laser opto region area site stim stimulus cue odor "
    "odour tone freq frequency half part cage sex probe fov plane port spout difficulty "
    "reward volume size delay image box rig chamber setup experimenter user version "
    "type mode note notes comment",
}
_OF_KEYS = "id name nickname code uuid tag label num number no nr n index idx count counter date"
_FILLERS = {
    "stimulus": "stim stimulus",
    "reward": "is was got trial given delivered received earned type volume amount ul",
    "session": f"{_OF_KEYS} training of trials",
    "time": "trial start stim stimulus on session s sec ms",
}


def is_named_like(name: str, role: str) -> bool:
    """Whether a name is the role's noun, perhaps with words such as `id`, and says nothing else.

    >>> [is_named_like(name, "subject") for name in ("Mouse.ID", "ratname", "mouse_weight")]
    [True, True, False]
    """
    nouns, fillers = set(_NOUNS[role].split()), set(_FILLERS.get(role, _OF_KEYS).split())
    found = set(words(name))
    joined = {noun + filler for noun in nouns for filler in fillers}
    joined |= {filler + noun for noun in nouns for filler in fillers}
    return bool(found & (nouns | joined)) and found <= nouns | fillers | joined
