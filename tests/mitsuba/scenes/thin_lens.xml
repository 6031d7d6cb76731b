<scene version="3.0.0">
  <include filename="subject.inc"/>
  <sensor type="thinlens">
    <float name="fov" value="50"/>
    <string name="fov_axis" value="diagonal"/>
    <float name="aperture_radius" value="0.4"/>
    <float name="focus_distance" value="8"/>
    <transform name="to_world">
      <scale x="-1"/>
      <lookat origin="1, 2, 8" target="0, 0, 0" up="0.1, 1, 0"/>
    </transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/>
      <integer name="height" value="32"/>
      <boolean name="sample_border" value="true"/>
      <rfilter type="tent"/>
    </film>
  </sensor>
</scene>
