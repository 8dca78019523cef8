/* Its pointers' types differ from those of exports.cl. */
extern constant int table[];
extern global long *global where;
global char *pick(global void *from, int index);

kernel void
k(global int *out)
{
   *out = *pick(out, table[1]) + *where;
}
