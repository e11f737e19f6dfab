"""A Spark session for the length of one command."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from queryworth.errors import InputError
from queryworth.sources.engines.engine import INSTALL_SPARK

_ADDRESS = r"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|yarn|(sc|spark|k8s)://.+"
_CLASSIC = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # Spark logs the rows that it cannot read, which may hold a user's id.
    "spark.log.level": "OFF",
}
_HERE = "127.0.0.1"
_SQL = {
    "spark.sql.session.timeZone": "UTC",
    # Otherwise a line with too many or too few cells goes unnoticed.
    "spark.sql.csv.parser.columnPruning.enabled": "false",
    # Polars and pandas write nanoseconds, which Spark reads only as a Unix time.
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    # Otherwise only a few encodings can be named.
    "spark.sql.legacy.javaCharsets": "true",
}
# About five seconds. Spark Connect's own patience is ten minutes.
_FIRST_RETRIES = 4


@contextmanager
def spark_session(url: str) -> Iterator[Any]:
    """Connect to a master or a Spark Connect server, and turn Spark's failures meanwhile into messages."""
    if not re.fullmatch(_ADDRESS, url):
        raise InputError(
            "Spark's address must be like local[*], spark://host:7077, yarn, k8s://..., or sc://host:15002."
        )
    if not all(map(find_spec, ("pyspark", "pyarrow", *["grpc"] * url.startswith("sc://")))):
        raise InputError(INSTALL_SPARK)
    # PySpark's doubt is about conversions to pandas, and none is made.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    warnings.filterwarnings("ignore", ".RETRIES_EXCEEDED")
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        session = _connect(url) if url.startswith("sc://") else _start(url)
    except (PySparkException, Py4JError) as error:
        # What follows a semicolon may be a token.
        raise InputError(
            f"Cannot start Spark at {url.partition(';')[0]}{_condition(error)}. Check the address and that the cluster "
            "is up. Any address but sc:// needs Java 17 or 21 on this machine."
        ) from None
    try:
        for setting, value in _SQL.items():
            session.conf.set(setting, value)
        yield session
    except (PySparkException, Py4JError) as error:
        raise InputError(_explained(error)) from None
    finally:
        session.stop()


def _start(master: str) -> Any:
    from pyspark.sql import SparkSession

    settings = dict(_CLASSIC)
    if master.startswith("local"):
        # Read before any setting is: without it, Spark looks for this machine's address on the network.
        os.environ["SPARK_LOCAL_IP"] = _HERE
        settings |= {"spark.driver.bindAddress": _HERE, "spark.driver.host": _HERE}
    return SparkSession.builder.master(master).appName("queryworth").config(map=settings).getOrCreate()


def _connect(url: str) -> Any:
    from pyspark.errors import PySparkException
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(connection=url)
    patient = session.client.get_retry_policies()
    session.client.set_retry_policies([DefaultPolicy(max_retries=_FIRST_RETRIES)])
    try:
        session.conf.get("spark.sql.session.timeZone")
    except PySparkException:
        session.client.close()
        raise
    session.client.set_retry_policies(patient)
    return session


def _explained(error: Exception) -> str:
    """Without Spark's own words, which quote the row."""
    text = str(error)
    found = re.search(r"(?:reading file|footer for file:|not exist:) (?:.*?path=)?([^\s;]+?)[.;]?(?:\s|$)", text)
    name = found[1] if found else "a file of the log"
    if "PATH_NOT_FOUND" in text:
        return f"Spark cannot find {name}. Give a path that the cluster can read."
    if "OutOfMemoryError" in text or "maxResultSize" in text:
        return "Spark ran out of memory. Raise spark.driver.memory, spark.executor.memory or maxResultSize."
    if "CANNOT_MERGE" in text:
        return "Spark cannot read the log's files as one: a column's type differs between them. Save them alike."
    if found:
        return (
            f"Spark cannot read {name}{_condition(error)}. It is damaged, has other headers than the first file, or "
            "has a line with more or fewer cells than the header. Correct it or save it again."
        )
    return f"Spark failed{_condition(error)}. Run count_searches on the frame in Python to see Spark's whole message."


def _condition(error: Exception) -> str:
    """Spark's name for what went wrong."""
    named = re.search(r"\[([A-Z][A-Z_.]{5,})\]|\b([A-Z]\w+(?:Exception|Error))\b", str(error))
    return f" ({named[1] or named[2]})" if named else ""
