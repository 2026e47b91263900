# Builds the programs that test src/json and the framers without a server:
# test/DIR/NAME.c becomes $(OUT)/test/DIR/NAME. The scripts run this from the
# top folder.

CC = gcc
CPPFLAGS = -Isrc -D_GNU_SOURCE -DJSONL_ASSERTIONS
CFLAGS = -g -O2 -Wall -fno-strict-aliasing $(EXTRA_CFLAGS)
SOURCES = $(wildcard src/json/*.c src/input/framer*.c test/support/*.c)
LDLIBS = -lm

ifdef WITHOUT_JSON_C
CPPFLAGS += -DJSONL_WITHOUT_JSON_C
SOURCES := $(filter-out src/json/jsonc%,$(SOURCES))
else
LDLIBS += -ljson-c
endif

PROGRAMS = $(patsubst %.c,$(OUT)/%,$(wildcard test/property/*.c test/fuzz/*.c))

$(PROGRAMS): %: %.o $(SOURCES:%.c=$(OUT)/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(OUT)/%.o: %.c test/programs.mk
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard $(OUT)/*/*/*.d)
