/*
 * variant_plain.c
 *	  The vector primitives in plain C, which also defines their meaning.
 *
 * A comparison gives 0xFF in each lane where it holds, and 0 elsewhere.
 */
#include "json/variant.h"

#define VARIANT jsonl_variant_plain
#define VARIANT_NAME "plain"
#define TARGET
#define PRIMITIVE JSONL_INLINE
#define VECTOR_SIZE 16

typedef struct Vector
{
	uint8_t lane[VECTOR_SIZE];
} Vector;

/* Compilers turn this loop into whatever vectors every processor has. */
#define RETURN_LANES(expression)                                              \
	Vector result;                                                            \
	for (int i = 0; i < VECTOR_SIZE; i++)                                     \
		result.lane[i] = (uint8_t) (expression);                              \
	return result

PRIMITIVE Vector
vector_load(const char *from)
{
	RETURN_LANES(from[i]);
}

PRIMITIVE void
vector_store(char *into, Vector v)
{
	memcpy(into, v.lane, VECTOR_SIZE);
}

PRIMITIVE Vector
vector_of(uint8_t byte)
{
	RETURN_LANES(byte);
}

PRIMITIVE Vector
vector_and(Vector a, Vector b)
{
	RETURN_LANES(a.lane[i] & b.lane[i]);
}

PRIMITIVE Vector
vector_and_not(Vector a, Vector b)
{
	RETURN_LANES(a.lane[i] & ~b.lane[i]);
}

PRIMITIVE Vector
vector_or(Vector a, Vector b)
{
	RETURN_LANES(a.lane[i] | b.lane[i]);
}

PRIMITIVE Vector
vector_xor(Vector a, Vector b)
{
	RETURN_LANES(a.lane[i] ^ b.lane[i]);
}

PRIMITIVE Vector
vector_equal(Vector a, Vector b)
{
	RETURN_LANES(-(a.lane[i] == b.lane[i]));
}

PRIMITIVE Vector
vector_at_most(Vector v, uint8_t limit)
{
	RETURN_LANES(-(v.lane[i] <= limit));
}

PRIMITIVE Vector
vector_outside(Vector v, uint8_t low, uint8_t high)
{
	RETURN_LANES(-((uint8_t) (v.lane[i] - low) > (uint8_t) (high - low)));
}

/* Subtract, stopping at zero. */
PRIMITIVE Vector
vector_lower_by(Vector v, uint8_t amount)
{
	RETURN_LANES(v.lane[i] > amount ? v.lane[i] - amount : 0);
}

PRIMITIVE Vector
vector_high_nibbles(Vector v)
{
	RETURN_LANES(v.lane[i] >> 4);
}

/* Look up each low nibble.  A lane over 127 may give 0 instead. */
PRIMITIVE Vector
vector_lookup_ascii(const uint8_t table[16], Vector v)
{
	RETURN_LANES(table[v.lane[i] & 15]);
}

/* The top bit of each lane, the first lane lowest. */
PRIMITIVE uint32_t
vector_bits(Vector v)
{
	/* Multiplying by this sums a word's top bits into its last byte. */
	const uint64_t gather = UINT64_C(0x0002040810204081);
	uint64_t low = jsonl_load_word(v.lane) & JSONL_EACH_BYTE(0x80);
	uint64_t high = jsonl_load_word(v.lane + 8) & JSONL_EACH_BYTE(0x80);

	return (uint32_t) (low * gather >> 56 | (high * gather >> 56) << 8);
}

/* Store the lanes whose bit is clear, and perhaps more; returns their end. */
PRIMITIVE char *
vector_store_without(char *into, Vector v, uint32_t unwanted)
{
	for (int i = 0; i < VECTOR_SIZE; i++)
	{
		*into = (char) v.lane[i];
		into += ~unwanted >> i & 1;
	}
	return into;
}

#include "json/variant_body.h"
