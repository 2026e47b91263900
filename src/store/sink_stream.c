/*
 * sink_stream.c
 *	  Writing to a file or a program, under the rules of COPY TO.
 *
 * fd.c owns the streams, and closes them if the transaction fails.
 */
#include "postgres.h"

#include <sys/stat.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "store/sink.h"

typedef struct StreamSink
{
	JsonlSink sink;
	FILE *stream;
	const char *name; /* the path or the command */
} StreamSink;

/* The stream gets a batch at a time, so a buffer would only add a copy. */
static JsonlSink *
make_sink(JsonlSink methods, FILE *stream, const char *name)
{
	StreamSink *result = palloc(sizeof(StreamSink));

	(void) setvbuf(stream, NULL, _IONBF, 0);
	*result = (StreamSink){methods, stream, name};
	result->sink.batch_size = JSONL_SINK_BATCH_SIZE;
	return &result->sink;
}

static void
write_to_file(JsonlSink *sink, const char *bytes, size_t length)
{
	StreamSink *file = (StreamSink *) sink;

	if (fwrite(bytes, 1, length, file->stream) != length)
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not write to file \"%s\": %m", file->name)));
}

static void
finish_file(JsonlSink *sink)
{
	StreamSink *file = (StreamSink *) sink;

	if (FreeFile(file->stream) != 0)
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not close file \"%s\": %m", file->name)));
}

/* The server's own mask would hide the file from whoever asked for it. */
static FILE *
create_readable_file(const char *path)
{
	mode_t server_mask = umask(S_IWGRP | S_IWOTH);
	FILE *stream;

	PG_TRY();
	{
		stream = AllocateFile(path, PG_BINARY_W);
	}
	PG_FINALLY();
	{
		umask(server_mask);
	}
	PG_END_TRY();
	return stream;
}

JsonlSink *
jsonl_open_file_sink(const char *path)
{
	FILE *stream;

	/* A slip must not overwrite the files of the data directory. */
	if (!is_absolute_path(path))
		ereport(ERROR, (errcode(ERRCODE_INVALID_NAME),
						errmsg("relative path not allowed for COPY to file")));
	stream = create_readable_file(path);
	if (!stream)
		ereport(
			ERROR,
			(errcode_for_file_access(),
			 errmsg("could not open file \"%s\" for writing: %m", path),
			 errhint(
				 "The server writes this file. To write one on the client, use psql's \\copy.")));
	return make_sink((JsonlSink){write_to_file, finish_file}, stream, path);
}

static void
finish_program(JsonlSink *sink)
{
	StreamSink *program = (StreamSink *) sink;
	int status = ClosePipeStream(program->stream);

	/* A cancel ends the program too, and is then the better explanation. */
	CHECK_FOR_INTERRUPTS();
	if (status != 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("program \"%s\" failed", program->name),
						errdetail_internal("%s", wait_result_to_str(status))));
}

static void
write_to_program(JsonlSink *sink, const char *bytes, size_t length)
{
	StreamSink *program = (StreamSink *) sink;
	int error;

	if (fwrite(bytes, 1, length, program->stream) == length)
		return;
	error = errno;

	/* The program's status says more than a broken pipe does. */
	if (error == EPIPE)
		finish_program(sink);
	errno = error;
	ereport(ERROR,
			(errcode_for_file_access(),
			 errmsg("could not write to program \"%s\": %m", program->name)));
}

JsonlSink *
jsonl_open_program_sink(const char *command)
{
	FILE *stream = OpenPipeStream(command, PG_BINARY_W);

	if (!stream)
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not execute command \"%s\": %m", command)));
	return make_sink((JsonlSink){write_to_program, finish_program}, stream,
					 command);
}
