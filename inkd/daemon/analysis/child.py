"""The process that analyses characters. It imports no numba and no scikit-learn, for their size."""

import time

from inkd.daemon.child import answer_requests
from inkd.daemon.logs import log_to_stderr
from inkd.glyphs.model import shipped
from inkd.pipeline.analysis import Analyst

if __name__ == "__main__":
    log_to_stderr()
    shipped("style")  # now, and not out of the first character's second
    analyst = Analyst(time.process_time)
    verbs = {"follow": analyst.follow, "match": analyst.match, "advise": analyst.advise}
    answer_requests(lambda request: verbs[request[0]](*request[1:]))
