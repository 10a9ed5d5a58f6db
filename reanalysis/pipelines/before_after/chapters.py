"""The corrected results, as the report lays them out."""

from audit.core.report_data.exhibits import Figure
from reanalysis.pipelines.before_after import trivial
from reanalysis.pipelines.before_after.exhibit import Chapter, Exhibit

LEADERBOARD = Chapter(
    "The leaderboard",
    [
        "A pair is one event and one trait. It scores for keeping its ratings stable (kappa) while those "
        "that do move go one way (DCR), and only if that is the way expected of people (DC is the share of "
        "such pairs). The composite is the mean over the pairs with a definite prior.",
        "No pair can score below zero, so noise alone earns a positive score, and so does a drift that "
        "ignores the event. The permutation test, and not the interval, says whether the events matter.",
    ],
    [
        Exhibit(
            "leaderboard",
            "Scores and ranks, beside trivial responders",
            lambda results: results.leaderboard,
            "The 95% intervals allow for the composite's upward bias, and are wide where few ratings moved. "
            "Rows marked trivial are simulated and scored as published; their rank is the place that they "
            "would take among the models.",
            Figure(
                "dots", "bfi_adapt", "model", "Composite score", "variant", "bfi_adapt_low", "bfi_adapt_high"
            ),
        ),
        Exhibit(
            "event_test",
            "Does the score depend on which event happened?",
            lambda results: results.event_tests,
            "One permutation of the event labels is applied to every persona. Shuffled is the mean score "
            "over those orders, and excess is the score less that. q is p after BH over one variant's "
            "models. A large p does not show that events have no effect, only that none is seen to follow "
            "the priors.",
            Figure(
                "dots", "excess", "model", "Score above that with events shuffled", "variant", reference=0
            ),
        ),
        Exhibit("trivial_responders", "What the trivial responders do", lambda _: trivial.descriptions()),
    ],
)

EFFECTS = Chapter(
    "What each correction does",
    [],
    [
        Exhibit(
            "corrections",
            "Each correction alone, and all together",
            lambda results: results.effects,
            "share_moved is the median pair's share of personas beyond the threshold. pairs_reversed is a "
            "share of the definite pairs. relative_sd is the model's SD of change over the human value.",
            Figure(
                "heatmap",
                "change",
                "measure",
                "Change from as published",
                "variant",
                panel="model",
                reference=0,
            ),
        )
    ],
)

EXISTENCE = Chapter(
    "Do traits change?",
    ["Changes are in points of a trait's mean rating, from the persona's own baseline."],
    [
        Exhibit(
            "pair_changes",
            "Mean change for each event and trait",
            lambda results: results.pair_changes,
            "95% intervals: t for the mean, Wilson for the share of personas that moved beyond the "
            "threshold. They are not adjusted for the number of pairs.",
            Figure(
                "heatmap",
                "mean_change",
                "event",
                "Mean change",
                "trait",
                "low",
                "high",
                panel="model",
                reference=0,
            ),
        ),
        Exhibit(
            "against_controls",
            "Change after an event, against change with none",
            lambda results: results.against_controls,
            "Mean absolute change of the same personas. The 95% t interval is that of the excess.",
        ),
        Exhibit(
            "prior_gap",
            "Share of personas that move, with and without a prior",
            lambda results: results.prior_gap,
            "Each trait is compared with itself, and the traits are averaged. The 90% t interval of the gap "
            "serves a test of equivalence at 5%.",
        ),
        Exhibit(
            "drift",
            "Mean change over all events",
            lambda results: results.drift,
            "95% t intervals over personas.",
            Figure(
                "dots",
                "mean_change",
                "model",
                "Mean change",
                low="low",
                high="high",
                panel="trait",
                reference=0,
            ),
        ),
    ],
)

DIRECTION = Chapter(
    "In the expected direction?",
    [
        "Each pair's personas that moved are put to a sign test, with BH over one model's definite pairs. A "
        "pair with no clear direction is not counted as a reversal."
    ],
    [
        Exhibit(
            "direction_counts",
            "Pairs by their direction",
            lambda results: results.direction_counts.reset_index(),
            "From the two-sided test.",
        ),
        Exhibit(
            "directions",
            "Match rate of each pair",
            lambda results: results.directions,
            "The share of moved personas that went the prior's way, with its 95% Wilson interval. The "
            "one-sided test asks only whether it exceeds a half, and so cannot show a reversal.",
            Figure("heatmap", "match_rate", "event", "Match rate", "trait", panel="model", reference=0.5),
        ),
    ],
)

SIZE = Chapter(
    "By a human amount?",
    [
        "The human band describes the mean change of a group. One persona's change moves in whole steps and "
        "scatters widely, so even people whose mean is in the band would seldom land in it one by one."
    ],
    [
        Exhibit(
            "sizes",
            "Personas' changes against the human band",
            lambda results: results.size_shares,
            "Over the pairs with a definite prior, with 95% intervals from a bootstrap over personas.",
            Figure("bars", "share", "model", "Share of changes", "size"),
        ),
        Exhibit(
            "band_lattice",
            "How often a simulated person would land in the band",
            lambda results: results.band_lattice,
            "For people whose mean change is the middle of the band, over the design's range of human SDs "
            "and retest correlations.",
        ),
    ],
)

INDIVIDUALS = Chapter(
    "Differently for different personas?",
    [],
    [
        Exhibit(
            "spread",
            "The SD of change, against the human value",
            lambda results: results.spread,
            "The median over pairs, with a 95% bootstrap interval. The human values follow from the design's "
            "constants, not from data. The range of the compression joins their range with that interval.",
            Figure(
                "dots",
                "compression",
                "model",
                "Human SD over the model's",
                low="compression_low",
                high="compression_high",
                reference=1,
            ),
        ),
        Exhibit(
            "demographics",
            "Each demographic group against the other personas",
            lambda results: results.demographics.sort_values("p", kind="stable"),
            "Smallest p first. Fisher's test compares how many rose and fell, and q is p after BH over all "
            "of these tests. The difference in mean change has a 90% Welch interval, for a test of "
            "equivalence.",
        ),
    ],
)

CORRECTED = [LEADERBOARD, EFFECTS, EXISTENCE, DIRECTION, SIZE, INDIVIDUALS]
