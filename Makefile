EXTENSION = jsonl_fdw
MODULE_big = jsonl_fdw
DATA = $(wildcard sql/jsonl_fdw--*.sql)
PGFILEDESC = "jsonl_fdw - foreign-data wrapper for JSON Lines files"

OBJS = jsonl_fdw.o $(patsubst %.c,%.o,$(sort $(wildcard src/*/*.c)))
PG_CPPFLAGS = -I$(srcdir)/src
PG_CFLAGS = -MMD -MP
SHLIB_LINK = -ljson-c -lisal -lzstd
EXTRA_CLEAN = $(OBJS:.o=.d)

# Every suite stands alone, so their order does not matter.
SUITES = $(sort $(filter-out $(DATA),$(wildcard sql/*.sql)))
REGRESS = $(SUITES:sql/%.sql=%)
REGRESS_OPTS = --encoding=UTF8 --no-locale
BOTH_PARSERS = $(shell grep -l '^.i sql/include/setup_both_parsers' $(SUITES) /dev/null)

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

-include $(OBJS:.o=.d)
$(OBJS): Makefile
$(OBJS:.o=.bc): $(wildcard src/*/*.h)

# Reading suites must give the same results with json-c as the parser.
installcheck: installcheck-json-c
installcheck-json-c:
	JSONL_PARSER=json-c $(pg_regress_installcheck) $(REGRESS_OPTS) $(BOTH_PARSERS:sql/%.sql=%)

bench:
	bench/run

.PHONY: installcheck-json-c bench
