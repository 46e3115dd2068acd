# Builds build/aotc.
JDK ?= $(firstword $(wildcard /usr/lib/jvm/*25*))
BUILD ?= build

CFLAGS ?= -O2 -g
CPPFLAGS += -I. -isystem $(JDK)/include -isystem $(JDK)/include/linux -D_GNU_SOURCE -DAOTC_JDK='"$(JDK)"'
REQUIRED_CFLAGS := -std=gnu11 -Wall -Wextra -Werror -fPIE -fvisibility=hidden -fno-strict-aliasing -fwrapv \
	-ffp-contract=off -fno-math-errno -pthread
# The JDK's libraries need an object named libjvm.so, and the executable is it.
LDFLAGS += -pie -rdynamic -pthread -Wl,-soname,libjvm.so -Wl,--build-id -Wl,--exclude-libs,ALL
LDLIBS += -l:libffi_pic.a -l:libzstd.a -l:libxxhash.a -l:libz.a -lm

SOURCES := $(sort $(shell find runtime compiler cache cli -name '*.c' -o -name '*.S'))
OBJECTS := $(SOURCES:%=$(BUILD)/objects/%.o)

$(BUILD)/aotc: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/objects/%.o: %
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(REQUIRED_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
