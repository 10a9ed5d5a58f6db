"""What each reason for or against a reading counts for."""

# The score of "these are not answers". A reading must beat it.
NOT_ANSWERS = 4.0
# A runner-up within this of the winner is shown. A file whose best reading loses by less may hold results.
CLOSE = 1.0

WEIGHTS = {
    # About the values.
    "the values are ratings": 2.0,
    "the values are options in words or letters": 0.5,
    "the field is named as an answer": 1.5,
    "it covers the ratings that stand together": 1.0,
    "one reply answers many items": 3.0,
    "the values are means, or on a long scale": 0.5,
    "the values are a few recurring words": 1.0,
    "the field is named as something else": -4.0,
    "the field is not named as an answer": -1.5,
    "an unnamed field has only two values": -1.5,
    "an unnamed field has one value for each item, as in a key": -3.0,
    "the values are the flags or weights of a list of items": -6.0,
    "the values are all the same": -2.5,
    "the values hold for long blocks, as a label's do": -2.5,
    "the values number the items": -5.0,
    "the values are a list of the options": -5.0,
    "other sections of the text hold answers too": -4.0,
    "the replies are the history that a later prompt repeats": -5.0,
    "some of its columns repeat others": -3.0,
    "the field is named as keyed, or as another's answers": -0.5,
    # About the items.
    "the items are statements": 1.5,
    "the items are numbered without gaps": 1.0,
    "the numbers go with the wording": 0.7,
    "the items are named as items": 1.5,
    "there are as many items as a known questionnaire has": 0.4,
    "the items are headings or keys": 1.0,
    "there are many items": 0.5,
    "each run has the same number of answers": 0.8,
    "a statement stands beside each answer": 1.0,
    "each item gets much the same answer in every run": 0.5,
    "the items are named as something else": -3.0,
    "the items are models, traits or conditions": -4.0,
    "the items mix several questionnaires": -3.0,
    "the same wording comes under different numbers": -3.0,
    "an item seldom comes again in another run": -2.5,
    "the items come unevenly often": -4.0,
    "a statement comes again in another part of the run": -2.0,
    "a run has few items": -5.0,
}
