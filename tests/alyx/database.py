"""What the stand-in holds: sessions, datasets and files, in Alyx's forms."""

import hashlib
import uuid

import numpy as np
import pandas as pd

USER, PASSWORD, TOKEN = "stand-in-user", "stand-in-password", "stand-in-token"
RELEASE = "2023_Q4_Bruijns_et_al"
HABITUATION, TRAINING, BIASED, EPHYS = (
    f"_iblrig_tasks_{name}ChoiceWorld6.4.2"
    for name in ("habituation", "training", "biased", "ephys")
)


def native_trials(trials=40, seed=0):
    """A simulated session as ONE delivers it, of a mouse that is mostly right."""
    rng = np.random.default_rng(seed)
    side, contrast = rng.choice([-1, 1], trials), rng.choice([0.5, 1.0], trials)
    correct = rng.random(trials) < 0.8
    start = np.cumsum(rng.uniform(3, 6, trials))
    return pd.DataFrame(
        {
            "intervals_0": start,
            "stimOn_times": start + 0.5,
            "choice": np.where(correct, -side, side),  # −1 is right
            "contrastLeft": np.where(side < 0, contrast, np.nan),
            "contrastRight": np.where(side > 0, contrast, np.nan),
            "feedbackType": np.where(correct, 1, -1),
            "probabilityLeft": rng.random(trials),
        }
    )


class Database:
    def __init__(self, url):
        self.url = url
        self.sessions, self.datasets, self.files = [], [], {}

    def add_mouse(self, subject, sessions, layout="aggregates", release=RELEASE):
        """`sessions` are (start time, protocol, table or None). Returns their ids."""
        eids = [
            str(uuid.uuid5(uuid.NAMESPACE_OID, f"{subject}{i}")) for i, _ in enumerate(sessions)
        ]
        tables = []
        for eid, (start, protocol, table) in zip(eids, sessions, strict=True):
            record = {"id": eid, "subject": subject, "start_time": start, "task_protocol": protocol}
            self.sessions.append(record)
            if table is None:
                continue
            tables.append(table.assign(session=eid, session_start_time=pd.Timestamp(start)))
            if layout == "sessions":
                path = f"{subject}/{start[:10]}/001/alf/_ibl_trials.table.pqt"
                self.add_dataset(path, table, release, session=record)
        if layout == "aggregates":
            listed = pd.DataFrame(
                [(pd.Timestamp(start).date(), protocol) for start, protocol, _ in sessions],
                pd.Index(eids, name="id"),
                ["date", "task_protocol"],
            )[[table is not None for _, _, table in sessions]]  # IBL makes it from the trials
            folder = f"Subjects/somelab/{subject}/#2023-11-01#"
            self.add_dataset(f"{folder}/_ibl_subjectTrials.table.pqt", pd.concat(tables), release)
            self.add_dataset(f"{folder}/_ibl_subjectSessions.table.pqt", listed, release)
        return eids

    def add_dataset(self, path, table, release=RELEASE, session=None, **fields):
        identifier = uuid.UUID(int=len(self.datasets))
        content = table if isinstance(table, bytes) else table.to_parquet()
        location = f"/files/{path[:-4]}.{identifier}{path[-4:]}"
        self.files[location] = content
        self.datasets.append(
            {
                "url": f"{self.url}/datasets/{identifier}",
                "name": path.rpartition("/")[2],
                "session": session and f"{self.url}/sessions/{session['id']}",
                "subject": session and session["subject"],
                "collection": "alf" if session else "/".join(path.split("/")[:3]),
                "revision": path.split("#")[1] if "#" in path else None,
                "file_size": len(content),
                "hash": hashlib.md5(content).hexdigest(),
                "default_dataset": True,
                "qc": "NOT_SET",
                "tags": [release] if release else [],
                "file_records": [
                    {"data_url": None, "exists": True, "relative_path": path},
                    {"data_url": self.url + location, "exists": True, "relative_path": path},
                ],
                **fields,
            }
        )

    def mirror_on_s3(self):
        """Give each dataset a record in a public bucket too."""
        for dataset in self.datasets:
            served = dataset["file_records"][1]
            location = served["data_url"].removeprefix(self.url)
            mirrored = location.replace("/files/", "/bucket/")
            self.files[mirrored] = self.files[location]
            record = {"data_repository": "aws_somelab", "data_url": self.url + mirrored}
            dataset["file_records"].append(served | record)

    def find(self, endpoint, query):
        """A listing. Subjects match loosely, so that the client has to tell them apart."""
        records = getattr(self, endpoint)
        if "tag" in query:
            tagged = [dataset for dataset in self.datasets if query["tag"] in dataset["tags"]]
            eids = {dataset["session"][-36:] for dataset in tagged if dataset["session"]}
            records = tagged if endpoint == "datasets" else [r for r in records if r["id"] in eids]
        return [
            record
            for record in records
            if query.get("subject", "") in (record["subject"] or "")
            and query.get("name") in (None, record.get("name"))
        ]
