/* Program-scope variables whose initialisers hold addresses. */
struct node {
   char tag;
   constant char *name;
   short3 part;
};
global int numbers[4] = {1, 2}, zeros[8], *global inner = numbers;
global struct node first = {1, "first", (short3)(1, 2, 3)};

kernel void
k(global int *out, struct node given)
{
   global int *private both[] = {inner, zeros + 1};
   *out = *both[*out] + first.name[given.tag];
}
