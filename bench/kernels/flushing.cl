/* An echo that dies away into denormals, which most processors take far longer over. */
kernel void
fade_echo(global const float *impulses, int steps, global float *energies)
{
   float echo = impulses[get_global_id(0)], energy = 0;
   for (int i = 0; i < steps; i++) {
      echo *= 0.6f;
      energy += echo;
   }
   energies[get_global_id(0)] = energy;
}
