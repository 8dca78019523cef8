constant int table[] = {1, 2, 3};
global float spot, *global where = &spot;

global int *
pick(global int *from, int index)
{
   return from + index;
}
