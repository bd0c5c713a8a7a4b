"""`wsd label`: a local web page on which a person labels one word's uses, and so makes a corpus."""
