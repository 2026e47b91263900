EXTENSION = jsonl_fdw
MODULE_big = jsonl_fdw
DATA = $(wildcard sql/jsonl_fdw--*.sql)
PGFILEDESC = "jsonl_fdw - foreign-data wrapper for JSON Lines files"

OBJS = jsonl_fdw.o $(patsubst %.c,%.o,$(sort $(wildcard src/*/*.c)))
PG_CPPFLAGS = -I$(srcdir)/src
SHLIB_LINK = -ljson-c -lisal -lzstd

# Every suite stands alone, so their order does not matter.
REGRESS = $(sort $(basename $(notdir $(wildcard expected/*.out))))
REGRESS_OPTS = --encoding=UTF8 --no-locale

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS) $(OBJS:.o=.bc): $(wildcard src/*/*.h)
