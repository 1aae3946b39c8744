"""W3C InkML, as in the Recommendation of 2011, and as Office and the public data sets write it."""
