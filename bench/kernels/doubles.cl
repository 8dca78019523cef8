#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* The lower triangle of a times its transpose; a is stored by columns. */
kernel void syrk(global const double *a, global double *c, int n, double alpha)
{
   int column = get_global_id(0), row = get_global_id(1);
   double sum = 0.0;
   if (column <= row) {
      for (int k = 0; k < n; k++)
         sum = fma(a[k * n + row], a[k * n + column], sum);
   }
   c[row * n + column] = alpha * sum;
}

/* The energy of each point of a line in the field of all the others. */
kernel void lennard_jones(global const double *positions, global double *energies, int n)
{
   int i = get_global_id(0);
   double energy = 0.0;
   for (int k = 0; k < n; k++) {
      double offset = positions[k] - positions[i];
      if (k != i) {
         double inverse2 = 1.0 / (offset * offset), inverse6 = inverse2 * inverse2 * inverse2;
         energy += 4.0 * inverse6 * (inverse6 - 1.0);
      }
   }
   energies[i] = energy;
}

/* Log-normal samples by Box and Muller's method. */
kernel void log_normal(global const double2 *uniforms, global double *samples, double sigma)
{
   double2 u = uniforms[get_global_id(0)];
   samples[get_global_id(0)] = exp(sigma * sqrt(-2.0 * log(u.x)) * cos(2.0 * M_PI * u.y));
}
