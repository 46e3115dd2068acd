// The options of this process.
#include "runtime/options.h"

#include <string.h>

VmOptions vm_options;

const char *vm_options_property(const char *key) {
    for (size_t i = vm_options.properties.count; i-- > 0;)
        if (strcmp(vm_options.properties.items[i].key, key) == 0)
            return vm_options.properties.items[i].value;
    return NULL;
}
