<scene version="3.0.0">
  <default name="depth" value="2"/>
  <default name="origin" value="0, 2, 8"/>
  <default name="integrator" value="path"/>
  <integrator type="$integrator"><integer name="max_depth" value="$depth"/></integrator>
  <sensor type="perspective">
    <float name="fov" value="40"/>
    <transform name="to_world">
      <lookat origin="$origin" target="0, 0, 0" up="0, 1, 0"/>
    </transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/>
      <integer name="height" value="32"/>
      <boolean name="sample_border" value="true"/>
      <rfilter type="box"/>
    </film>
  </sensor>
</scene>
