/* Headers, on disk and embedded, and the cache's view of them. */
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "programs.h"

__attribute__((constructor)) static void
prepare_folders(void)
{
   if (!tf_enter_scratch_folder() || mkdir("first", S_IRWXU) || mkdir("a -g b", S_IRWXU))
      abort();
}

TF_TEST(folders_may_be_quoted_and_relative)
{
   tf_write_file("a -g b/quoted.h", "#define X 11\n");
   const char *source = "#include <quoted.h>\n" STORE("X");
   TF_CHECK_EQ(result_of(tf_build(source, "-I\"a -g b\"")), 11);
   TF_CHECK_EQ(result_of(tf_build(source, "-I 'a -g b/'")), 11);
   TF_CHECK_CONTAINS(failure_of(from_source(source), NULL, CL_BUILD_PROGRAM_FAILURE), "quoted.h");
   TF_CHECK_EQ(result_of(tf_build("#include \"a -g b/quoted.h\"\n" STORE("X"), NULL)), 11);
}

TF_TEST(headers_and_folders_may_be_as_users_save_them)
{
   static const char *const texts[] = {
      "\xef\xbb\xbf#pragma once\r\n#define X 10 + \\\r\n 3\r\n",
      "// Caf\xe9\r#define X 13\r",
      "\n\n\t#define X 13 \t",
   };
   TF_OK(mkdir("B\xc3\xbcro (1)", S_IRWXU) | symlink("B\xc3\xbcro (1)", "caf\xe9"));
   const char *source = "#include \"saved file.h\"\r\n" STORE("X");
   for (unsigned i = 0; i < TF_COUNT(texts); i++) {
      tf_write_file("caf\xe9/saved file.h", texts[i]);
      cl_program program =
         tf_build(source, i ? "-I \"./B\xc3\xbcro (1)//\"" : "-Imissing -Icaf\xe9");
      TF_CHECK_STR(log_of(program), "");
      TF_CHECK_EQ(result_of(program), 13);
   }
}

TF_TEST(a_path_may_come_from_a_macro)
{
   tf_write_file("first/pasted.h", "#pragma once\nconstant int x = 12;\n");
   const char *source =
      "#include STRING(PATH/pasted.h)\n#include \"./first/pasted.h\"\n" STORE("x");
   TF_CHECK_EQ(
      result_of(tf_build(source, "-D QUOTE(x)=#x -D STRING(x)=QUOTE(x) -D PATH=\"first\"")), 12);
}

TF_TEST(the_cache_follows_the_files)
{
   const char *source = "#include \"outer.h\"\n" STORE("X"), *options = "-I first -I 'a -g b'";
   tf_write_file("a -g b/outer.h", "#include <inner.h>\n");
   tf_write_file("a -g b/inner.h", "#define X 1\n");
   TF_CHECK_EQ(result_of(tf_build(source, options)), 1);
   tf_write_file("a -g b/inner.h", "#define X 2\n");
   TF_CHECK_EQ(result_of(tf_build(source, options)), 2);

   /* A new file earlier on the path hides one that has not changed. */
   tf_write_file("first/inner.h", "#define X 3\n");
   TF_CHECK_EQ(result_of(tf_build(source, options)), 3);
   TF_OK(remove("a -g b/outer.h"));
   TF_CHECK_CONTAINS(failure_of(from_source(source), options, CL_BUILD_PROGRAM_FAILURE), "outer.h");
}

TF_TEST(the_cache_follows_the_current_folder)
{
   const char *source = "#include \"here.h\"\n" STORE("X");
   tf_write_file("here.h", "#define X 1\n");
   tf_write_file("first/here.h", "#define X 2\n");
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 1);
   TF_OK(chdir("first"));
   cl_int result = result_of(tf_build(source, NULL));
   TF_OK(chdir(".."));
   TF_CHECK_EQ(result, 2);
}

TF_TEST(the_time_is_never_cached)
{
   const char *source = STORE("__TIME__[4] * 10000 + __TIME__[6] * 100 + __TIME__[7]");
   cl_int before = result_of(tf_build(source, NULL));
   usleep(1100000);
   TF_CHECK(result_of(tf_build(source, NULL)) != before);
}

/* A zone 26 hours ahead of another has a different date, at any time. */
TF_TEST(nor_is_the_date)
{
   cl_int days[2];
   for (unsigned i = 0; i < 2; i++) {
      setenv("TZ", i ? "EAST-14" : "WEST+12", true);
      TF_OK(clUnloadPlatformCompiler(tf_platform()));
      days[i] = result_of(tf_build(STORE("__DATE__[5]"), NULL));
   }
   TF_CHECK(days[0] != days[1]);
}

static cl_int
result_with_headers(const char *source, unsigned count, const char **names, const char **texts)
{
   cl_program headers[count], program = from_source(source);
   for (unsigned i = 0; i < count; i++)
      headers[i] = from_source(texts[i]);
   cl_int err = clCompileProgram(program, 0, NULL, "-I first", count, headers, names, NULL, NULL);
   TF_CHECK_MSG(err == CL_SUCCESS, "%s", log_of(program));
   for (unsigned i = 0; i < count; i++)
      TF_OK(clReleaseProgram(headers[i]));
   return result_of(linked(NULL, 1, &program));
}

TF_TEST(embedded_headers_come_first)
{
   tf_write_file("one.h", "#error on disk\n");
   tf_write_file("first/one.h", "#error on disk\n");
   const char *names[] = {"one.h", "deep/two.h", "one.h", "./deep/three.h", "../four.h", "/five.h"};
   const char *texts[] = {"#define A 1",  "#include \"three.h\"", "#error repeated",
                          "#define B 20", "#define C 300",        "#define D 4000"};
   const char *source = "#include \"one.h\"\n#include <one.h>\n#include <deep/two.h>\n"
                        "#include \"../four.h\"\n#include \"/five.h\"\n" STORE("A + B + C + D");
   TF_CHECK_EQ(result_with_headers(source, TF_COUNT(names), names, texts), 4321);
   texts[0] = "#define A 2";
   TF_CHECK_EQ(result_with_headers(source, TF_COUNT(names), names, texts), 4322);
}

TF_TEST(headers_and_names_must_agree)
{
   cl_program program = from_source("");
   const char *name = "a.h";
   TF_CHECK_EQ(clCompileProgram(program, 0, NULL, NULL, 1, &program, NULL, NULL, NULL),
               CL_INVALID_VALUE);
   TF_CHECK_EQ(clCompileProgram(program, 0, NULL, NULL, 0, NULL, &name, NULL, NULL),
               CL_INVALID_VALUE);
   TF_OK(clReleaseProgram(program));
}
