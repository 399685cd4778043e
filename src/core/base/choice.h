/* One entry of a list to choose from, such as the collectors or the policies. */
#ifndef GCSIM_CHOICE_H
#define GCSIM_CHOICE_H

typedef struct Choice {
    const char *name, *summary;
} Choice;

#endif
