/* One entry of a list that users choose from by name. */
#ifndef GCSIM_CHOICE_H
#define GCSIM_CHOICE_H

typedef struct Choice {
    const char *name, *summary;
} Choice;

/* A list is a function from an index to an entry. It returns NULL past the last. */
typedef const Choice *Choices(int index);

#endif
