#include "gpu/program.h"

#include <libavutil/common.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/storage.h"

/* One memory sector. Rows of common widths then have no padding, and travel as a single run.
 * Kernels count on rows that are aligned and padded to 16 bytes. */
static constexpr int PITCH_ALIGNMENT = 32;

static struct frame_shape shape_of(const struct layout *layout)
{
    struct frame_shape shape = {};
    for (int i = 0; i < layout->data_count; i++) {
        shape.offsets[i] = shape.size;
        shape.pitches[i] = FFALIGN(layout->row_bytes[i], PITCH_ALIGNMENT);
        shape.size += shape.pitches[i] * layout->rows[i];
    }
    return shape;
}

static enum cell cell_of(const struct plane *plane)
{
    if (plane->samples.type == SAMPLE_F32)
        return plane->step == 1 ? CELL_FLOAT : CELL_NONE;
    int bytes = plane->step * sample_size(plane->samples.type);
    return bytes == 1 ? CELL_8 : bytes == 2 ? CELL_16 : bytes == 4 ? CELL_32 : CELL_NONE;
}

static struct operand operand_of(const struct program *program, const struct placement *placements,
                                 int index)
{
    const struct plane *plane = &program->plan->planes[index];
    struct operand operand = {
        .space = SPACE_WORK,
        .offset = placements[index].offset,
        .pitch = placements[index].pitch,
        .slot_bytes = placements[index].slot_bytes,
        .width = plane->width,
        .height = plane->height,
        .step = plane->step,
        .cell = cell_of(plane),
        .cell_offset = plane->offset,
        .samples = plane->samples,
    };
    if (plane->home == PLANE_INPUT || plane->home == PLANE_OUTPUT) {
        bool input = plane->home == PLANE_INPUT;
        const struct frame_shape *shape = input ? &program->input : &program->output;
        size_t pitch = shape->pitches[plane->data_index];
        operand.space = input ? SPACE_INPUT : SPACE_OUTPUT;
        operand.offset =
            shape->offsets[plane->data_index] + plane->first_row * pitch + plane->offset;
        operand.pitch = pitch * plane->row_step;
    }
    return operand;
}

static int plan_launches(struct program *program, const struct placement *placements, float *table,
                         struct halo_error *error)
{
    struct gpu *gpu = program->gpu;
    int status = HALO_OK;
    for (int p = 0, start = 0; p < program->plan->pass_count && status == HALO_OK; p++) {
        const struct pass *pass = &program->plan->passes[p];
        struct launch *launch = &program->launches[p];
        for (int i = 0; i < pass->input_count; i++)
            launch->arguments.in[i] = operand_of(program, placements, pass->inputs[i]);
        for (int i = 0; i < pass->output_count; i++)
            launch->arguments.out[i] = operand_of(program, placements, pass->outputs[i]);
        launch->arguments.table_start = start;
        launch_plan(launch, pass, gpu->limits, table + start);
        start += launch_table_size(pass);
        status = gpu->driver->load_kernel(gpu, launch->kernel, error);
    }
    return status;
}

static int upload_table(struct program *program, void *queue, float *table, size_t size,
                        struct halo_error *error)
{
    struct gpu *gpu = program->gpu;
    int status = gpu->driver->alloc(gpu, &program->table, size, error);
    struct transfer transfer = transfer_of_run(true, table, program->table, size);
    if (status == HALO_OK)
        status = gpu->driver->copy(gpu, queue, transfer, error);
    return status < 0 ? status : gpu_finish(gpu, queue, error);
}

static int allocate_work(struct program *program, struct placement *placements, int frames,
                         struct halo_error *error)
{
    struct gpu *gpu = program->gpu;
    size_t work = storage_place(program->plan, (struct storage_params){}, placements);
    size_t needed = work + frames * (program->input.size + program->output.size);
    if (needed > gpu->memory_bytes)
        return FAILURE(error, HALO_NO_MEMORY,
                       "the chain needs %zu MiB at this frame size, and the GPU has %zu MiB; use "
                       "fewer frames in its filters, or the cpu back end",
                       needed >> 20, gpu->memory_bytes >> 20);
    return work ? gpu->driver->alloc(gpu, &program->work, work, error) : HALO_OK;
}

int program_open(struct program *program, struct gpu *gpu, const struct plan *plan, void *queue,
                 int frames, struct halo_error *error)
{
    *program = (struct program){
        .gpu = gpu,
        .plan = plan,
        .input = shape_of(&plan->input),
        .output = shape_of(&plan->output),
        .launches = av_calloc(plan->pass_count, sizeof *program->launches),
    };
    size_t table_bytes = 0;
    for (int p = 0; p < plan->pass_count; p++)
        table_bytes += launch_table_size(&plan->passes[p]) * sizeof(float);
    float *table = program->host_table = av_mallocz(table_bytes);
    struct placement *placements = av_calloc(plan->plane_count, sizeof *placements);

    int status = program->launches && table && placements ? HALO_OK : OUT_OF_MEMORY(error);
    if (status == HALO_OK)
        status = allocate_work(program, placements, frames, error);
    if (status == HALO_OK)
        status = plan_launches(program, placements, table, error);
    if (status == HALO_OK)
        status = upload_table(program, queue, table, table_bytes, error);
    av_free(placements);
    return status;
}

void program_close(struct program *program)
{
    if (program->work)
        program->gpu->driver->free(program->gpu, program->work);
    if (program->table)
        program->gpu->driver->free(program->gpu, program->table);
    av_free(program->host_table);
    av_free(program->launches);
}

static void aim_at_tick(struct arguments *a, const struct plan *plan, const struct pass *pass,
                        const struct tick *tick)
{
    for (int i = pass->input_count - 1; i >= 0; i--) {
        a->history = tick_history(tick, pass, &plan->planes[pass->inputs[i]]);
        a->in[i].offset += a->history.first_slot * a->in[i].slot_bytes;
    }
    if (pass->primitive == PRIMITIVE_BLEND) {
        struct rect inside = tick_blend_inside(tick, pass);
        a->inside_x0 = inside.x0;
        a->inside_y0 = inside.y0;
        a->inside_x1 = inside.x1;
        a->inside_y1 = inside.y1;
    }
    for (int i = 0; i < pass->output_count; i++)
        a->out[i].offset +=
            tick_output_slot(tick, pass, &plan->planes[pass->outputs[i]]) * a->out[i].slot_bytes;
}

static struct launch aimed_launch(const struct program *program, int p, const struct tick *tick)
{
    struct launch launch = program->launches[p];
    aim_at_tick(&launch.arguments, program->plan, &program->plan->passes[p], tick);
    return launch;
}

/* Whether the pass after this one sums a window that ends with the frame that this one writes, and
 * one launch can do both. */
static bool absorbs_next(const struct program *program, int p)
{
    const struct pass *pass = &program->plan->passes[p], *next = pass + 1;
    return p + 1 < program->plan->pass_count && next->primitive == PRIMITIVE_TEMPORAL &&
           next->inputs[0] == pass->outputs[0] && next->delay - next->last_frame == pass->delay &&
           launch_can_absorb(&program->launches[p], &program->launches[p + 1]);
}

static struct launch aimed_pair(const struct program *program, int p, const struct tick *tick)
{
    struct launch launch = aimed_launch(program, p, tick),
                  next = aimed_launch(program, p + 1, tick);
    launch_absorb(&launch, &next);
    return launch;
}

int program_run(const struct program *program, void *queue, const struct tick *tick, void *input,
                void *output, struct halo_error *error)
{
    const struct pass *passes = program->plan->passes;
    struct kernel_buffers buffers = { program->work, input, output, program->table };
    int status = HALO_OK;
    for (int p = 0; p < program->plan->pass_count && status == HALO_OK; p++) {
        if (!tick_runs_pass(tick, &passes[p]))
            continue;
        struct launch launch = absorbs_next(program, p) && tick_runs_pass(tick, &passes[p + 1])
                                   ? aimed_pair(program, p++, tick)
                                   : aimed_launch(program, p, tick);
        status = program->gpu->driver->launch(program->gpu, queue, &launch, buffers, error);
    }
    return status;
}

/* Each pair of passes then goes from the input to the output, and needs no other. */
static bool is_all_pairs(const struct program *program)
{
    const struct pass *passes = program->plan->passes;
    for (int p = 0; p < program->plan->pass_count; p += 2)
        if (!absorbs_next(program, p) || passes[p].timed || passes[p + 1].timed ||
            !launch_can_stack(&program->launches[p], &program->launches[p + 1],
                              program->gpu->limits))
            return false;
    return true;
}

int program_allow_stacks(struct program *program, struct halo_error *error)
{
    struct gpu *gpu = program->gpu;
    program->stacks = is_all_pairs(program);
    int status = HALO_OK;
    for (int p = 0; program->stacks && p < program->plan->pass_count && status == HALO_OK; p += 2)
        status = gpu->driver->load_kernel(gpu, program->launches[p].stack_kernel, error);
    return status;
}

bool program_can_stack(const struct program *program, const struct tick *tick)
{
    /* A stack's first window needs an earlier frame to begin with. */
    return program->stacks && tick->number > 0;
}

int program_run_stack(const struct program *program, void *queue, const struct stack *stack,
                      struct halo_error *error)
{
    struct kernel_buffers buffers = { program->work, stack->input, stack->output, program->table };
    struct tick first = { .number = stack->first_tick, .last_frame = stack->first_tick };
    int status = HALO_OK;
    for (int p = 0; p < program->plan->pass_count && status == HALO_OK; p += 2) {
        struct launch launch = aimed_pair(program, p, &first);
        launch_stack(&launch, stack);
        status = program->gpu->driver->launch(program->gpu, queue, &launch, buffers, error);
    }
    return status;
}
