<scene version="3.0.0">
  <include filename="subject.inc"/>
  <sensor type="perspective">
    <string name="focal_length" value="40mm"/>
    <transform name="to_world">
      <lookat origin="1, 2, 8" target="0, 0, 0" up="0.1, 1, 0"/>
    </transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/>
      <integer name="height" value="32"/>
      <boolean name="sample_border" value="true"/>
      <rfilter type="gaussian"/>
    </film>
  </sensor>
</scene>
