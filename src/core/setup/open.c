/* Putting a VM together from the parts that its options name. */
#include <inttypes.h>

#include "core/collect/collectors.h"
#include "core/inspect/verify.h"
#include "core/mirror/mirror.h"
#include "core/vm/vm.h"

static Status check_sizes(const Config *config, Error *error) {
    if (config->line_size <= config->block_size) return STATUS_OK;
    return set_error(error, ERROR_LIMIT, NO_OBJECT,
                     "line_size must be at most block_size, which is %" PRIu64 ", got %" PRIu64,
                     config->block_size, config->line_size);
}

static Status open_parts(Vm *vm) {
    TRY(check_sizes(&vm->config, &vm->error));
    TRY(vm_start(vm));
    bool shows_a_bug = vm->collector->traits.barriers != 0 && vm->config.barrier == BARRIER_NONE;
    if (shows_a_bug) vm->config.verify = true;
    return vm->config.verify ? vm_verify_every_pause(vm) : STATUS_OK;
}

Status vm_open(const Config *config, Host host, Vm **opened, Error *error) {
    bool is_hosts = config->collector == CHOICE_HOST;
    Vm *vm = vm_create(config, host, is_hosts ? &host_collector : collector_at(config->collector));
    if (!vm) return STATUS_NO_MEMORY;
    Status status = open_parts(vm);
    *error = vm->error;
    if (status == STATUS_OK)
        *opened = vm;
    else
        vm_close(vm);
    return status;
}
