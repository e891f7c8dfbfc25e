/* Successive ticks whose frames are evenly spaced on the device, as those of one tensor are. A
 * single launch can go through them all. */
#ifndef HALO_GPU_STACK_H
#define HALO_GPU_STACK_H

#include <stdint.h>

/* All zero is an empty one. */
struct stack {
    int ticks;
    int64_t first_tick;
    void *input, *output;            /* of the first tick */
    int64_t input_step, output_step; /* in bytes */
};

static inline int64_t stack_distance(const void *from, const void *to)
{
    return (intptr_t)to - (intptr_t)from;
}

/* Whether the next tick, with these frames, may be added. */
static inline bool stack_is_continued(const struct stack *stack, void *input, void *output)
{
    return stack->ticks < 2 ||
           (stack_distance(stack->input, input) == stack->ticks * stack->input_step &&
            stack_distance(stack->output, output) == stack->ticks * stack->output_step);
}

static inline void stack_add(struct stack *stack, int64_t tick, void *input, void *output)
{
    if (stack->ticks == 0)
        *stack = (struct stack){ .first_tick = tick, .input = input, .output = output };
    if (stack->ticks++ == 1) {
        stack->input_step = stack_distance(stack->input, input);
        stack->output_step = stack_distance(stack->output, output);
    }
}

#endif
