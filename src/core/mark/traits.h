/* What a strategy declares about itself, so that nothing else needs to know it by name. */
#ifndef GCSIM_STRATEGY_TRAITS_H
#define GCSIM_STRATEGY_TRAITS_H

/* Where a strategy keeps the objects that it has yet to finish. */
typedef struct Worklist {
    const char *name; /* as a sentence would call it */
    const char *kind; /* how it behaves: "stack", "queue", "set", "calls" or "reversed" */
} Worklist;

#define MARK_STACK \
    { "mark stack", "stack" }

typedef struct StrategyTraits {
    Worklist worklist;
    const char *option; /* the one that only this strategy heeds, or NULL */
} StrategyTraits;

const StrategyTraits *strategy_traits(int strategy);

#endif
