-- Integers, numeric, floats and booleans.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

-- Whole numbers in any spelling, exactly
SELECT * FROM read_as('bigint', $$0 | -12 | 12.0 | 1e3 | 1E+07 | 1250e-1 | 0.00012e5 | -0.0 | 0e999999999999999
	9007199254740993 | 9007199254740993.0 | 9223372036854775807 | -9223372036854775808
	9.223372036854775807e18 | 1.000000000000000000000000000000 | "42" | " -42 " | "+7" | "007" | null$$);
SELECT * FROM read_as('bigint', $$2.7 | 0.5 | 1e-1 | 1.000000000000000000000000000001 | 1e-999999999999999
	9223372036854775808 | 18446744073709551615 | 1e19 | 1e999999999999999 | NaN | -Infinity
	true | [1] | {} | "" | "-" | "n/a" | "1,000" | "2.7" | "9223372036854775808"$$);
SELECT * FROM read_as('integer', '2147483647 | 2147483648 | -2147483648 | -2147483649 | 4294967297');
SELECT * FROM read_as('smallint', '32767 | 32768 | -32768 | -32769 | 3.2767e4 | 65537');

-- numeric keeps all digits and the scale.
SELECT * FROM read_as('numeric', $$1.10 | -0.000 | 0.00001 | 100000000 | 1e3 | 1.50e-3 | 9999999999999999999
	12345678901234567890123456789.012345678901234567890 | NaN | Infinity | -Infinity
	"1.10" | "007.50" | "1." | ".5" | "-" | "" | true | 1e200000$$);
SELECT * FROM read_as('numeric(5,2)', '1 | 1.005 | -1.005 | -0.001 | 999.994 | 999.995 | 1000 | 1e2 | NaN | Infinity');
SELECT * FROM read_as('numeric(20,2)', '1234567890123456.78');

-- Floats round once, as the input function does.
SELECT * FROM read_as('double precision', $$0.1 | -0.0 | 9007199254740993 | 9007199254740993.0000001
	1.7976931348623157e308 | 5e-324 | 2.2250738585072011e-308 | NaN | Infinity | -Infinity
	"1.5" | "nan" | "-inf" | 1e309 | 1e-400 | "1.5x" | "1,5" | false$$);
SELECT * FROM read_as('real', $$0.1 | 16777217 | 16777217.000000001 | 7.038531e-26 | 3.4028235e38 | 1e-45
	3.5e38 | 1e-46$$);

SELECT * FROM read_as('boolean', $$true | false | 0 | 1 | 1.0 | "true" | "no" | "0" | null
	2 | -1 | 0.5 | "" | "maybe" | [true] | NaN$$);

-- Integers past 64 bits and -0, which json-c would alter
SELECT * FROM read_as('numeric', '123456789012345678901234567890 | -0', $$parser 'strict'$$);
SELECT * FROM read_as('bigint', '18446744073709551617 | -9223372036854775809 | -0', $$parser 'strict'$$);
SELECT * FROM read_as('double precision', '-0', $$parser 'strict'$$);

\i sql/include/teardown.sql
